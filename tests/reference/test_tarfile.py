"""Random runs of TAR headers: tensorgate must scan the members that Python's tarfile sees."""

import json
import random
import re
import subprocess
import tarfile

BLOCK = 512


def entry(name, kind, data=b"", size=None):
    info = tarfile.TarInfo(name)
    info.type, info.size = kind, len(data) if size is None else size
    return info.tobuf(tarfile.USTAR_FORMAT) + data + bytes(-len(data) % BLOCK)


def record(key, value):
    return f"{13 + len(key) + len(value):010} {key}={value}\n".encode()


def random_tar(rng):
    """Each file is a pickle that imports a name of its own, which a finding then repeats."""
    out = b""
    for i in range(rng.randint(1, 6)):
        for j in range(rng.choice([0, 1, 1, 2, 3])):
            name = f"override{i}_{j}"
            out += rng.choice(
                [
                    entry("h", tarfile.GNUTYPE_LONGNAME, name.encode()),
                    entry("h", tarfile.GNUTYPE_LONGLINK, name.encode()),
                    entry("h", rng.choice([b"x", b"X", b"g"]), record("path", name)),
                    entry("h", b"x", record("size", rng.choice(["100", "512", "1536"]))),
                    entry("h", b"x", record("comment", name)),
                ]
            )
        if rng.random() < 0.2:
            out += entry(f"folder{i}", tarfile.DIRTYPE, size=rng.choice([0, BLOCK]))
        else:
            name = rng.choice(["", "./", "d" * 120 + "/"]) + f"file{i}"
            out += entry(name, rng.choice([b"0", b"\0", b"7", b"Z"]), b"\x80\2cm\nmark%d\n." % i)
    return out + bytes(8 * BLOCK)


def test_sees_what_tarfile_sees(tensorgate, tmp_path):
    want = {}
    for seed in range(1000):
        path = tmp_path / f"{seed}.pth"
        path.write_bytes(random_tar(random.Random(seed)))
        with tarfile.open(path) as archive:
            files = [(member.name, archive.extractfile(member)) for member in archive]
            want[str(path)] = {
                (name.removeprefix("./"), mark)
                for name, file in files
                if file
                for mark in re.findall(r"^..cm\n(mark\d)", file.read().decode("latin1"))
            }
    checked = subprocess.run([tensorgate.binary, "check", "--json", *want], capture_output=True)
    reports = json.loads(checked.stdout)["files"]
    assert len(reports) == len(want)
    for report in reports:
        messages = "\n".join(finding["message"] for finding in report["findings"])
        got = set(re.findall(r'member "([^"]*)".*?m\.(mark\d)', messages))
        assert got == want[report["path"]], report
