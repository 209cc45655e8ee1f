// Opens and verifies the archive $ARCHIVE, beside a bare read-and-CRC loop.
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "benchmark/benchmark.h"
#include "io/file_source.h"
#include "libdeflate.h"
#include "loaders/archive/zip_archive.h"

namespace tensorgate {
namespace {

std::shared_ptr<const Source> Archive(benchmark::State& state) {
  const char* path = std::getenv("ARCHIVE");
  const absl::StatusOr<OpenedFile> file = OpenFile(path != nullptr ? path : "");
  if (file.ok()) return file->source;
  state.SkipWithError("set ARCHIVE to the path of a ZIP archive");
  return nullptr;
}

void BareLoop(benchmark::State& state) {
  const std::shared_ptr<const Source> source = Archive(state);
  std::vector<uint8_t> buffer(256 << 10);
  while (state.KeepRunning()) {
    uint32_t crc = 0;
    for (uint64_t offset = 0; offset < source->size();
         offset += buffer.size()) {
      const size_t length = std::min(buffer.size(), source->size() - offset);
      if (!source->ReadAt(offset, {buffer.data(), length}).ok())
        state.SkipWithError("cannot read");
      crc = libdeflate_crc32(crc, buffer.data(), length);
    }
    benchmark::DoNotOptimize(crc);
  }
}

// Only opens if the number of threads is zero.
void OpenAndVerify(benchmark::State& state) {
  const std::shared_ptr<const Source> source = Archive(state);
  const auto threads = static_cast<unsigned>(state.range(0));
  while (state.KeepRunning()) {
    Arena arena;
    Budget budget({});
    budget.AddInput(source->size());
    Findings findings;
    auto archive = ZipArchive::Open(*source, ZipNames::kIgnoreCase, arena,
                                    budget, findings);
    if (findings.Add(archive.status()) && threads != 0)
      archive->Verify(threads, [](const ZipMember&) { return std::nullopt; });
    if (findings.verdict() != Verdict::kOk)
      state.SkipWithError(Describe(findings.list().front()));
  }
}

BENCHMARK(BareLoop)->Unit(benchmark::kMillisecond);
BENCHMARK(OpenAndVerify)
    ->ArgName("threads")
    ->DenseRange(0, 2)
    ->Unit(benchmark::kMillisecond);

}  // namespace

}  // namespace tensorgate
