// Dequantization on one thread, beside ggml and memset.
//   dequantize_bench path/to/libggml-base.so
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

#include "absl/strings/str_format.h"
#include "bench/ggml.h"
#include "bench/race.h"
#include "kernels/dequantize/dequantize.h"

namespace tensorgate {
namespace {

constexpr size_t kInCache = 64 << 10;
constexpr size_t kInMemory = 64 << 20;

// Random blocks, drawn again until their values are as ordinary as weights:
// subnormals and NaNs would slow some processors down.
std::vector<uint8_t> OrdinaryBlocks(const DTypeInfo& info, size_t elements) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): runs must be comparable.
  std::mt19937 random(1);
  std::vector<uint8_t> bytes(*ByteLength(info.dtype, elements));
  std::vector<float> values(info.block_elements);
  const size_t drawn = *ByteLength(info.dtype, kInCache);
  for (size_t at = 0; at < drawn;) {
    const MutableByteSpan block =
        std::span(bytes).subspan(at, info.block_bytes);
    std::ranges::generate(block, std::ref(random));
    DequantizeScalar(info.dtype, block, values);
    if (std::ranges::all_of(values, [](float x) {
          return x == 0 || (std::abs(x) > 1e-9 && std::abs(x) < 1e9);
        }))
      at += block.size();
  }
  for (size_t at = drawn; at < bytes.size(); at += drawn)
    std::memcpy(&bytes[at], bytes.data(), drawn);
  return bytes;
}

// G elements/s, and the spread.
std::string Rate(const Timing& timing, size_t elements) {
  return absl::StrFormat("%.1f (%.0f%%)",
                         elements / timing.median_seconds / 1e9,
                         100 * timing.spread);
}

void InCache(const Ggml& ggml, std::span<float> out) {
  absl::PrintF("\n| Type | tensorgate | ggml | Speed |\n|---|--:|--:|--:|\n");
  double log_sum = 0;
  int compared = 0;
  for (const DTypeInfo& info : AllDTypes()) {
    if (info.kind != DTypeKind::kQuantized) continue;
    const std::vector<uint8_t> in = OrdinaryBlocks(info, out.size());
    std::vector<std::function<void()>> contenders = {
        [&] { Dequantize(info.dtype, in, out); }};
    const Ggml::ToFloat theirs = ggml.Dequantizer(info.dtype);
    if (theirs != nullptr)
      contenders.emplace_back(
          [&] { theirs(in.data(), out.data(), out.size()); });
    const std::vector<Timing> times = Race(1001, contenders);
    absl::PrintF("| %s | %s |", info.name, Rate(times[0], out.size()));
    if (theirs == nullptr) {
      absl::PrintF(" | |\n");
      continue;
    }
    const double speed = times[1].median_seconds / times[0].median_seconds;
    absl::PrintF(" %s | %.1f |\n", Rate(times[1], out.size()), speed);
    log_sum += std::log(speed);
    ++compared;
  }
  absl::PrintF("| Geometric mean | | | %.1f |\n", std::exp(log_sum / compared));
}

void InMemory(const Ggml& ggml, std::span<float> out) {
  using enum DType;
  absl::PrintF(
      "\n| Type | tensorgate | ggml | `memset` | Share of `memset` "
      "|\n|---|--:|--:|--:|--:|\n");
  for (const DType dtype : {kQ4_0, kQ8_0, kQ4_K, kQ5_K, kQ6_K, kIQ4_XS}) {
    const std::vector<uint8_t> in = OrdinaryBlocks(Info(dtype), out.size());
    const std::vector<Timing> times = Race(
        9, {[&] { Dequantize(dtype, in, out, Stores::kStreaming); },
            [&] { ggml.Dequantizer(dtype)(in.data(), out.data(), out.size()); },
            [&] { std::memset(out.data(), 1, out.size_bytes()); }});
    absl::PrintF("| %s | %s | %s | %s | %.0f%% |\n", Name(dtype),
                 Rate(times[0], out.size()), Rate(times[1], out.size()),
                 Rate(times[2], out.size()),
                 100 * times[2].median_seconds / times[0].median_seconds);
  }
}

}  // namespace
}  // namespace tensorgate

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: dequantize_bench path/to/libggml-base.so\n", stderr);
    return 2;
  }
  const tensorgate::Ggml ggml(argv[1]);
  absl::StatusOr<tensorgate::Buffer> out =
      tensorgate::Buffer::Allocate(tensorgate::kInMemory * sizeof(float));
  if (!out.ok()) return 1;
  tensorgate::InCache(ggml, out->as<float>().first(tensorgate::kInCache));
  tensorgate::InMemory(ggml, out->as<float>());
}
