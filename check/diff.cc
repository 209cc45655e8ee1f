#include "tensorgate/diff.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/parallel.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "check/progress.h"
#include "model/model_reads.h"
#include "model/model_state.h"
#include "model/read.h"

namespace tensorgate {
namespace {

// One tensor's elements as `dtype`, a chunk at a time.
class Chunks {
 public:
  static absl::StatusOr<Chunks> Open(const Tensor& tensor, DType dtype,
                                     uint64_t chunk_elements) {
    Chunks chunks(tensor, dtype);
    RETURN_IF_ERROR(chunks.Named(chunks.Start(chunk_elements)));
    return chunks;
  }

  // Empty at the end, which is when the checksum is verified.
  absl::StatusOr<ByteSpan> Next() {
    const MutableByteSpan chunk = Prefix(buffer_.bytes(), bytes_left_);
    bytes_left_ -= chunk.size();
    RETURN_IF_ERROR(
        Named(chunk.empty() ? stream_->Finish() : stream_->Read(chunk)));
    if (chunk.empty()) RETURN_IF_ERROR(tensor_.VerifyStorage());
    return chunk;
  }

 private:
  Chunks(Tensor tensor, DType dtype)
      : tensor_(std::move(tensor)), dtype_(dtype) {}

  absl::Status Start(uint64_t chunk_elements) {
    ASSIGN_OR_RETURN(bytes_left_, LengthAs(tensor_.record(), dtype_));
    ASSIGN_OR_RETURN(stream_, StreamRecord(tensor_.record(), dtype_));
    ASSIGN_OR_RETURN(
        buffer_,
        Buffer::Allocate(std::min(
            bytes_left_,
            ByteLength(dtype_, chunk_elements).value_or(kChunkBytes))));
    return absl::OkStatus();
  }

  absl::Status Named(const absl::Status& status) const {
    return status.ok() ? status
                       : Located(tensor_.path(),
                                 At(status, {.tensor = tensor_.name()}));
  }

  Tensor tensor_;
  DType dtype_;
  uint64_t bytes_left_ = 0;
  std::unique_ptr<ByteStream> stream_;
  Buffer buffer_;
};

// A complex element, laid out as C128.
struct Complex {
  double real;
  double imaginary;
};

// The type that holds every value of `dtype` exactly.
DType ExactType(DType dtype) {
  if (dtype == DType::kI64 || dtype == DType::kU64) return dtype;
  return Info(dtype).kind == DTypeKind::kComplex ? DType::kC128 : DType::kF64;
}

template <typename Number>
double Distance(Number a, Number b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  const Number distance = std::abs(a - b);
  return std::isnan(distance) ? std::numeric_limits<double>::infinity()
                              : static_cast<double>(distance);
}

template <typename A, typename B>
double ElementDistance(A a, B b) {
  if constexpr (std::is_same_v<A, Complex>) {
    if constexpr (std::is_same_v<B, Complex>) {
      return std::hypot(Distance(a.real, b.real),
                        Distance(a.imaginary, b.imaginary));
    } else {
      return ElementDistance(a, Complex{static_cast<double>(b), 0});
    }
  } else if constexpr (std::is_same_v<B, Complex>) {
    return ElementDistance(b, a);
  } else if constexpr (std::is_integral_v<A> || std::is_integral_v<B>) {
    static_assert(std::numeric_limits<long double>::digits >= 64);
    return Distance(static_cast<long double>(a), static_cast<long double>(b));
  } else {
    return Distance(a, b);
  }
}

template <typename T>
std::span<const T> As(ByteSpan bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <typename Visitor>
void VisitElements(DType exact_type, ByteSpan bytes, Visitor visit) {
  switch (exact_type) {
    case DType::kI64:
      return visit(As<int64_t>(bytes));
    case DType::kU64:
      return visit(As<uint64_t>(bytes));
    case DType::kC128:
      return visit(As<Complex>(bytes));
    default:
      return visit(As<double>(bytes));
  }
}

absl::Status CheckComparable(const Tensor& tensor) {
  // Reading a type without a size fails, and says why.
  return Info(tensor.dtype()).kind == DTypeKind::kOpaque
             ? tensor.Read().status()
             : tensor.readable();
}

// Compares the two tensors of one name, which have the same shape.
class Comparison {
 public:
  Comparison(const Tensor& a, const Tensor& b, ProgressCounter& progress,
             ProgressCounter::Share& share)
      : a_(a), b_(b), progress_(progress), share_(share) {}

  absl::StatusOr<bool> HaveSameBytes() {
    RETURN_IF_ERROR(CheckComparable(a_));
    RETURN_IF_ERROR(CheckComparable(b_));
    if (a_.dtype() != b_.dtype()) return false;
    return AllChunks(a_.dtype(), b_.dtype(), [](ByteSpan a, ByteSpan b) {
      return AsText(a) == AsText(b);
    });
  }

  absl::Status MeasureValues(double atol, TensorDiff& diff) {
    const DType type_a = ExactType(a_.dtype());
    const DType type_b = ExactType(b_.dtype());
    double largest = 0;
    uint64_t differing = 0;
    const auto measure = [&](ByteSpan bytes_a, ByteSpan bytes_b) {
      VisitElements(type_a, bytes_a, [&](auto a) {
        VisitElements(type_b, bytes_b, [&](auto b) {
          for (size_t i = 0; i < a.size(); ++i) {
            const double distance = ElementDistance(a[i], b[i]);
            largest = std::max(largest, distance);
            differing += distance > atol ? 1 : 0;
          }
        });
      });
      return true;
    };
    RETURN_IF_ERROR(AllChunks(type_a, type_b, measure).status());
    diff.max_abs_difference = largest;
    diff.differing_elements = differing;
    return absl::OkStatus();
  }

 private:
  // Whether `accepts` holds for each pair of chunks.
  absl::StatusOr<bool> AllChunks(
      DType type_a, DType type_b,
      absl::FunctionRef<bool(ByteSpan, ByteSpan)> accepts) {
    const uint64_t elements = std::lcm(ChunkElements(a_.dtype(), type_a),
                                       ChunkElements(b_.dtype(), type_b));
    ASSIGN_OR_RETURN(Chunks a, Chunks::Open(a_, type_a, elements));
    ASSIGN_OR_RETURN(Chunks b, Chunks::Open(b_, type_b, elements));
    while (true) {
      ASSIGN_OR_RETURN(const ByteSpan chunk_a, a.Next());
      ASSIGN_OR_RETURN(const ByteSpan chunk_b, b.Next());
      if (!accepts(chunk_a, chunk_b)) return false;
      if (chunk_a.empty()) return true;
      RETURN_IF_ERROR(progress_.Advance(
          share_, ByteLength(a_.dtype(), elements).value_or(0)));
    }
  }

  const Tensor& a_;
  const Tensor& b_;
  ProgressCounter& progress_;
  ProgressCounter::Share& share_;
};

// Empty if the tensors are identical.
std::optional<TensorDiff> Compare(const Tensor& a, const Model& other,
                                  std::optional<double> atol,
                                  ProgressCounter& progress,
                                  ProgressCounter::Share& share) {
  TensorDiff diff{.name = std::string(a.name()), .a = a};
  const absl::StatusOr<Tensor> b = other.Find(a.name());
  if (!b.ok()) return diff;
  diff.b = *b;
  if (!std::ranges::equal(a.shape(), b->shape())) return diff;
  Comparison comparison(a, *b, progress, share);
  const absl::StatusOr<bool> same = comparison.HaveSameBytes();
  if (same.value_or(false)) return std::nullopt;
  diff.error = same.ok() ? comparison.MeasureValues(atol.value_or(0), diff)
                         : same.status();
  diff.tolerated = atol && diff.error.ok() && diff.differing_elements == 0;
  return diff;
}

}  // namespace

bool DiffReport::equal() const {
  return uncompared.ok() &&
         std::ranges::all_of(tensors, &TensorDiff::tolerated);
}

absl::StatusOr<DiffReport> Diff(const Model& a, const Model& b,
                                const DiffOptions& options) {
  if (options.atol && (std::isnan(*options.atol) || *options.atol < 0)) {
    return absl::InvalidArgumentError(
        absl::StrCat("atol must be zero or more, not ", *options.atol));
  }
  ProgressCounter progress(options.progress);
  std::vector<ProgressCounter::Share> shares;
  for (const Tensor& tensor : a.tensors())
    shares.push_back(progress.Expect(tensor.byte_length()));
  std::vector<std::unique_ptr<TensorDiff>> diffs(shares.size());
  const auto compare = [&](size_t i) {
    if (auto diff =
            Compare(a.tensors()[i], b, options.atol, progress, shares[i]))
      diffs[i] = std::make_unique<TensorDiff>(*std::move(diff));
    progress.Complete(shares[i]);
    return CheckNotCancelled();
  };
  absl::Status compared;
  progress.Run(options.cancel, [&] {
    compared = RunReads(a.state().reads(), nullptr, [&] {
      return ParallelFor(diffs.size(), options.threads, compare);
    });
  });
  RETURN_IF_ERROR(compared);
  DiffReport report{.uncompared = CheckListsEveryArray(a)};
  report.uncompared.Update(CheckListsEveryArray(b));
  report.tensors.reserve(diffs.size() -
                         std::count(diffs.begin(), diffs.end(), nullptr));
  for (const std::unique_ptr<TensorDiff>& diff : diffs) {
    if (diff) report.tensors.push_back(std::move(*diff));
  }
  report.identical_count = diffs.size() - report.tensors.size();
  for (const Tensor& tensor : b.tensors()) {
    if (!a.Find(tensor.name()).ok())
      report.tensors.push_back(
          {.name = std::string(tensor.name()), .b = tensor});
  }
  return report;
}

}  // namespace tensorgate
