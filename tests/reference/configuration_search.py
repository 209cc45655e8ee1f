"""Finds the keys of a configuration that make a real loader leave its folder or import a module.

    configuration_search.py KIND WORK

The keys tried are the names in all code that an ordinary load runs, so they owe nothing to
tensorgate's own list. Each find is written to WORK/leads.json. This is a program of its own
because the libraries must be offline from their import on.
"""

import contextlib
import ctypes
import itertools
import json
import logging
import os
import shutil
import sys
import warnings
from pathlib import Path

IN_OPEN = 0x20
BATCH = 64
LIBRARIES = {"transformers", "peft", "diffusers", "sentence_transformers"}
# Loaders take some paths only if they are named like these.
OUTSIDE_FILES = ["tokenizer.4.0.json", "config.4.0.json", "model.safetensors"]


def names_in_use(load):
    """The parameters, attributes and quoted identifiers of every function that `load` calls."""
    functions = set()

    def record(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__", "").split(".")[0] in LIBRARIES:
            functions.add(frame.f_code)

    sys.setprofile(record)
    try:
        load()
    finally:
        sys.setprofile(None)
    names = set()
    for code in functions:
        names.update(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], code.co_names)
        for constant in code.co_consts:
            names.update(constant if isinstance(constant, tuple | frozenset) else [constant])
    return sorted(
        name
        for name in names
        if isinstance(name, str) and name.isidentifier() and name.islower() and name[:2] != "__"
    )


class Lures:
    """A second model beside the folder, and a module. Either notices when a loader takes it."""

    def __init__(self, folder):
        self.outside = folder.parent / "outside"
        shutil.copytree(folder, self.outside)
        for name in OUTSIDE_FILES:
            (self.outside / name).touch()
        (folder.parent / "lure.py").write_text("class Lure: pass\n")
        sys.path.append(str(folder.parent))
        libc = ctypes.CDLL(None)
        self.inotify = libc.inotify_init1(os.O_NONBLOCK)
        for watched, _, _ in os.walk(self.outside):
            assert libc.inotify_add_watch(self.inotify, os.fsencode(watched), IN_OPEN) >= 0

    def values(self):
        paths = [str(self.outside / name) for name in ["", *OUTSIDE_FILES]]
        paths.append(os.path.relpath(paths[-1]))
        return [*paths, *([path] for path in paths), "lure", "lure.Lure", ["lure", "Lure"]]

    def were_taken(self):
        taken = sys.modules.pop("lure", None) is not None
        with contextlib.suppress(BlockingIOError):
            while os.read(self.inotify, 1 << 16):
                taken = True
        return taken


def top_object(document):
    return document[-1] if isinstance(document, list) else document


def with_keys(text, place, keys, value):
    """The JSON `text` with `value` under each of `keys`, in the object at `place`."""
    document = json.loads(text)
    inner = top_object(document)
    if place:
        if not isinstance(inner.get(place), dict):
            inner[place] = {}
        inner = inner[place]
    inner.update(dict.fromkeys(keys, value))
    return json.dumps(document)


class Search:
    """Tries keys in one configuration, in batches, and halves a batch that has any effect."""

    def __init__(self, path, load, lures):
        self.path, self.load, self.lures = path, load, lures
        self.original = path.read_text()

    def attempt(self, place, keys, value):
        """The loader's error, if any, and whether it took a lure."""
        self.path.write_text(with_keys(self.original, place, keys, value))
        self.lures.were_taken()
        try:
            self.load()
        except Exception as error:
            return repr(error), self.lures.were_taken()
        return None, self.lures.were_taken()

    def narrow(self, place, keys, value):
        """Yields each key that has an effect alone, with that effect."""
        error, taken = self.attempt(place, keys, value)
        if not error and not taken:
            return
        if len(keys) == 1:
            yield keys[0], error, taken
            return
        yield from self.narrow(place, keys[: len(keys) // 2], value)
        yield from self.narrow(place, keys[len(keys) // 2 :], value)

    def leads_at(self, place, names):
        # A key that stops the load hides the others in its batch, so from then on it goes alone.
        batched, touchy = set(names), set()
        for value in self.lures.values():
            batches = [[name] for name in sorted(touchy)]
            for batch in [*batches, *itertools.batched(sorted(batched), BATCH)]:
                for key, error, taken in self.narrow(place, batch, value):
                    batched.discard(key)
                    if taken or f"unexpected keyword argument '{key}'" not in error:
                        touchy.add(key)
                    if taken:
                        text = with_keys(self.original, place, [key], value)
                        yield {"key": f"{place}.{key}", "value": value, "text": text}

    def leads(self, names):
        """Searches the top level, and each object in it that the loader looks at."""
        own = top_object(json.loads(self.original))
        names = sorted({*names, *own})
        yield from self.leads_at("", names)
        for place in names:
            if (
                (isinstance(own.get(place), dict) or place.endswith("args"))
                and self.attempt(place, [], None) == (None, False)
                and self.attempt(place, names, str(self.lures.outside)) != (None, False)
            ):
                yield from self.leads_at(place, names)
        self.path.write_text(self.original)


def main(kind_name, work):
    os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", HF_HOME=f"{work}/home")
    os.environ.update(HF_HUB_DISABLE_PROGRESS_BARS="1", TQDM_DISABLE="1", OMP_NUM_THREADS="1")
    from tiny_folders import KINDS

    logging.disable()
    warnings.simplefilter("ignore")
    kind, folder = KINDS[kind_name], Path(work).resolve() / "model"
    folder.mkdir()
    os.chdir(work)
    kind.save(folder)

    def load():
        kind.load(str(folder))

    lures, names = Lures(folder), names_in_use(load)
    leads = [
        {"file": name, **lead}
        for name in kind.configurations
        for lead in Search(folder / name, load, lures).leads(names)
    ]
    Path("leads.json").write_text(json.dumps(leads))


if __name__ == "__main__":
    main(*sys.argv[1:])
