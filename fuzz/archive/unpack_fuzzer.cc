// The input is taken as a compressed stream, and as a recipe for a long one and
// for reads in it. Oracles: what Unpack() gives at any offset is what one pass
// of the stream gives there; and a recipe gives back its data, unless it is
// over a limit.
#include <algorithm>
#include <memory>
#include <string>

#include "base/fault.h"
#include "base/rules/common.h"
#include "containers/unpack.h"
#include "fuzz/oracle.h"
#include "fuzz/recipe.h"
#include "parsers/codecs/stream.h"
#include "tests/archive/packers.h"

namespace tensorgate::fuzz {
namespace {

constexpr uint64_t kMostBytes = 4 << 20;

MutableByteSpan Writable(std::string& text) {
  return {reinterpret_cast<uint8_t*>(text.data()), text.size()};
}

bool IsOverLimit(const absl::Status& status) {
  return RuleOf(status) == &rules::kOverLimit;
}

absl::StatusOr<UnpackedBytes> UnpackAll(const Codec& codec, ByteSpan stream,
                                        uint64_t memory) {
  Budget budget({.max_memory_bytes = memory, .max_expanded_bytes = kMostBytes});
  return Unpack(
      {&codec, std::make_shared<MemorySource>(stream), 0, stream.size()},
      budget);
}

void CompareReads(const Source& unpacked, std::string_view expected,
                  Recipe recipe) {
  FUZZ_CHECK(unpacked.size() == expected.size());
  for (int read = 0; read < 100 && !recipe.at_end(); ++read) {
    const size_t offset = expected.size() * recipe.Take<uint16_t>() / 65536;
    const std::string_view want = expected.substr(offset, recipe.Take());
    std::string got(want.size(), '\0');
    const absl::Status status = unpacked.ReadAt(offset, Writable(got));
    if (IsOverLimit(status)) return;
    FUZZ_CHECK(status.ok() && got == want, status.ToString());
  }
}

void TakeAsStream(const Codec& codec, ByteSpan input) {
  constexpr uint64_t kMemory = 32 << 20;
  const absl::StatusOr<UnpackedBytes> bytes = UnpackAll(codec, input, kMemory);
  const absl::Status fault = bytes.ok() ? bytes->damage : bytes.status();
  FUZZ_CHECK(fault.ok() || RuleOf(fault) != nullptr, fault.ToString());
  if (!fault.ok()) return;
  const MemorySource source(input);
  CompressedStream stream(codec, source, 0, input.size(), kMemory);
  std::string whole(bytes->source->size() + 1, '\0');
  whole.resize(stream.Read(Writable(whole)));
  FUZZ_CHECK(stream.status().ok(), stream.status().ToString());
  CompareReads(*bytes->source, whole, Recipe(input));
}

void FollowRecipe(Recipe recipe) {
  const std::string_view name =
      test::kCodecNames[recipe.Take() % test::kCodecNames.size()];
  const uint64_t memory = uint64_t{64 << 10} << (recipe.Take() % 10);
  // Only the fast codecs get enough data to need restart points and readers.
  const bool is_fast = name != "bzip2" && name != "xz" && name != "lzma";
  const size_t size = size_t{recipe.Take<uint16_t>()} * (is_fast ? 64 : 1);
  std::string data(size, '.');
  for (size_t offset = 0; offset < size; offset += 199)
    data[offset] = static_cast<char>(offset >> 12);
  const std::string stream = test::Compress(name, data);
  const absl::StatusOr<UnpackedBytes> bytes =
      UnpackAll(*FindCodec(AsBytes(stream)), AsBytes(stream), memory);
  const absl::Status fault = bytes.ok() ? bytes->damage : bytes.status();
  if (IsOverLimit(fault)) return;
  FUZZ_CHECK(fault.ok(), fault.ToString());
  CompareReads(*bytes->source, data, recipe);
}

void Exercise(ByteSpan input) {
  const Codec* codec = FindCodec(input);
  if (codec == nullptr) {
    FollowRecipe(Recipe(input));
  } else if (codec->decompressor != nullptr) {
    TakeAsStream(*codec, input);
  }
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Exercise({data, size});
  return 0;
}
