// Oracle: those of a whole model. A mutation of a schema breaks its checksum,
// so the input is also tried with its members packed again.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "containers/zip_archive.h"
#include "fuzz/model_oracle.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::fuzz {
namespace {

std::string Repacked(ByteSpan bytes) {
  const MemorySource source(bytes);
  Arena arena;
  Budget budget({.max_memory_bytes = 1 << 20});
  Findings ignored;
  absl::StatusOr<ZipArchive> archive =
      ZipArchive::Open(source, arena, budget, ignored);
  if (!archive.ok() || !archive->CheckNames(ZipNames::kExact).ok()) return {};
  std::vector<test::ZipEntry> entries;
  for (const ZipMember& member : archive->members()) {
    const absl::StatusOr<ByteSpan> data =
        archive->Read(member, ZipRole::kExtra, arena);
    if (data.ok())
      entries.push_back({std::string(member.name), std::string(AsText(*data))});
  }
  return test::BuildZip(entries).bytes;
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tensorgate::fuzz::ExerciseModel;
  ExerciseModel({data, size}, "model.skops");
  const std::string repacked = tensorgate::fuzz::Repacked({data, size});
  if (!repacked.empty())
    ExerciseModel(tensorgate::AsBytes(repacked), "model.skops");
  return 0;
}
