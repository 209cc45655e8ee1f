#include "check/values.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/memory_lease.h"
#include "base/parallel.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "model/model_reads.h"
#include "model/model_state.h"
#include "model/read.h"
#include "model/tensor_record.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// A tensor may well end in fewer zeros than this by chance.
constexpr uint64_t kShortestTail = 64;

// Counts scalars: the floats that a tensor is read as, or an integer tensor's
// bytes.
struct Tally {
  uint64_t scalars = 0;
  uint64_t nans = 0;
  uint64_t infinities = 0;
  uint64_t last_zeros = 0;

  template <typename Scalar>
  void Add(std::span<const Scalar> chunk) {
    if constexpr (std::is_floating_point_v<Scalar>) {
      // Narrow sums without branches, so that the loop is vectorized.
      uint32_t chunk_nans = 0;
      uint32_t chunk_infinities = 0;
      for (const Scalar value : chunk) {
        chunk_nans += std::isnan(value) ? 1 : 0;
        chunk_infinities +=
            std::abs(value) == std::numeric_limits<Scalar>::infinity() ? 1 : 0;
      }
      nans += chunk_nans;
      infinities += chunk_infinities;
    }
    const uint64_t zeros =
        std::find_if(chunk.rbegin(), chunk.rend(),
                     [](Scalar value) { return value != 0; }) -
        chunk.rbegin();
    last_zeros = zeros == chunk.size() ? last_zeros + zeros : zeros;
    scalars += chunk.size();
  }
};

template <typename Scalar>
absl::StatusOr<Tally> TallyAs(const Tensor& tensor, DType dtype) {
  ASSIGN_OR_RETURN(uint64_t left, LengthAs(tensor.record(), dtype));
  ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> stream,
                   StreamRecord(tensor.record(), dtype));
  ASSIGN_OR_RETURN(
      Buffer buffer,
      Buffer::Allocate(std::min(
          left, *ByteLength(dtype, ChunkElements(tensor.dtype(), dtype)))));
  Tally tally;
  while (left > 0) {
    const size_t length = std::min<uint64_t>(left, buffer.size());
    RETURN_IF_ERROR(stream->Read(buffer.bytes().first(length)));
    tally.Add<Scalar>(buffer.as<Scalar>().first(length / sizeof(Scalar)));
    left -= length;
  }
  RETURN_IF_ERROR(stream->Finish());
  return tally;
}

absl::StatusOr<Tally> TallyOf(const Tensor& tensor) {
  const DType dtype = tensor.dtype();
  if (tensor.num_elements() == 0 || !tensor.readable().ok()) return Tally();
  if (dtype == DType::kF64 || dtype == DType::kC128)
    return TallyAs<double>(tensor, dtype);
  switch (Info(dtype).kind) {
    case DTypeKind::kComplex:
      return TallyAs<float>(tensor, dtype);
    case DTypeKind::kFloat:
    case DTypeKind::kQuantized:
      return TallyAs<float>(tensor, DType::kF32);
    case DTypeKind::kOpaque:
      return Tally();
    default:
      return TallyAs<uint8_t>(tensor, dtype);
  }
}

void ReportTally(const Tensor& tensor, const Tally& tally, Findings& findings) {
  if (tally.scalars == 0) return;
  const Place place{.tensor = tensor.name()};
  const auto report_count = [&](const Rule& rule, uint64_t count,
                                std::string_view what) {
    if (count > 0)
      findings.Add(rule,
                   absl::StrCat(what, " in ", Count(count, ""), " of ",
                                Count(tally.scalars, "value")),
                   place);
  };
  report_count(rules::kNanValues, tally.nans, "NaN");
  report_count(rules::kInfiniteValues, tally.infinities, "infinity");
  const uint64_t elements = tensor.num_elements();
  const uint64_t zeros =
      tally.scalars >= elements
          ? tally.last_zeros / (tally.scalars / elements)
          : tally.last_zeros * Info(tensor.dtype()).block_elements;
  if (zeros < kShortestTail) return;
  if (tally.last_zeros == tally.scalars) {
    findings.Add(rules::kZeroTensor,
                 absl::StrCat("all ", Count(elements, "element"), " are zero"),
                 place);
  } else {
    findings.Add(rules::kZeroTail,
                 absl::StrCat("the last ", Count(zeros, ""), " of ",
                              Count(elements, "element"), " are zero"),
                 place);
  }
}

// The most that the model's cache can come to hold.
uint64_t CacheBytes(std::span<const Tensor> tensors, const ModelReads& reads) {
  uint64_t bytes = 0;
  for (const Tensor& tensor : tensors) {
    const TensorRecord& record = tensor.record();
    const Storage& storage = *record.storage;
    if (!tensor.readable().ok() ||
        (!storage.decoder && IsContiguous(record.layout)))
      continue;
    bytes = std::max({bytes, reads.cache_bytes(),
                      reads.WouldHold(storage) ? storage.length : 0});
  }
  return bytes;
}

}  // namespace

WorkTotals CheckValues(const Model& model, unsigned threads,
                       Findings& findings) {
  const std::span<const Tensor> tensors = model.tensors();
  std::vector<absl::StatusOr<Tally>> tallies(tensors.size(), Tally());
  const auto tally = [&](size_t i) {
    tallies[i] = TallyOf(tensors[i]);
    // Every later read would fail in the same way.
    return tallies[i].ok() || CheckWork().ok() ? absl::OkStatus()
                                               : tallies[i].status();
  };
  const ModelReads& reads = model.state().reads();
  WorkTotals work;
  RunReads(reads, nullptr, [&] {
    TakeMemory(CacheBytes(tensors, reads));
    absl::Status status = ParallelFor(tensors.size(), threads, tally);
    work = CurrentWork();
    return status;
  }).IgnoreError();
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tallies[i].ok()) {
      ReportTally(tensors[i], *tallies[i], findings);
    } else if (std::ranges::count(model.report().findings,
                                  RuleOf(tallies[i].status()),
                                  &Finding::rule) == 0) {
      findings.Add(At(tallies[i].status(), {.tensor = tensors[i].name()}));
    }
  }
  return work;
}

}  // namespace tensorgate
