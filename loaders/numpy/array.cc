#include "loaders/numpy/array.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/record_reader.h"
#include "base/rules/common.h"
#include "base/rules/numpy.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "objects/trial.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// np.load refuses a longer header by default, unless `allow_pickle` is set.
constexpr uint64_t kNumpyHeaderCap = 10'000;
constexpr uint64_t kUsualHeadBytes = 256;

absl::StatusOr<Buffer> FetchHead(NpyArray::ReadHead read_head,
                                 uint64_t length) {
  ASSIGN_OR_RETURN(Buffer head, Buffer::Allocate(length));
  RETURN_IF_ERROR(read_head(head.bytes()));
  return head;
}

// For a shape whose product fits and is not zero.
Shape ColumnMajorStrides(const Shape& shape) {
  Shape strides;
  uint64_t stride = 1;
  for (const uint64_t extent : shape)
    strides.push_back(std::exchange(stride, stride * extent));
  return strides;
}

}  // namespace

absl::StatusOr<NpyArray> NpyArray::Read(ReadHead read_head, uint64_t offset,
                                        uint64_t size, LoadContext& context) {
  NpyArray array;
  array.offset_ = offset;
  ASSIGN_OR_RETURN(array.head_,
                   FetchHead(read_head, std::min(size, kUsualHeadBytes)));
  Cursor in(array.head_.bytes(), offset, offset + size);
  ASSIGN_OR_RETURN(const uint64_t length, ParseNpyPrefix(in));
  const uint64_t prefix_length = in.offset() - offset;
  array.header_length_ = prefix_length + length;

  Budget& budget = context.budget();
  // This memory is freed before the next array is read.
  const Budget::Loan loan(budget);
  RETURN_IF_ERROR(budget.Check(&Limits::max_header_bytes, length,
                               "the array's header", {offset}));
  RETURN_IF_ERROR(budget.Charge(length, "memory for the array's header"));
  if (length > kNumpyHeaderCap) {
    context.findings().Add(
        rules::kNpyHeaderSize,
        absl::StrCat("an array's header has ", Count(length, "byte"),
                     ", over the limit of 10,000 in np.load"),
        {offset});
  }
  if (array.header_length_ > array.head_.size()) {
    ASSIGN_OR_RETURN(array.head_, FetchHead(read_head, array.header_length_));
  }
  const Cursor dictionary(DropPrefix(array.header_bytes(), prefix_length),
                          offset + prefix_length);
  ASSIGN_OR_RETURN(array.header_, ParseNpyDictionary(dictionary, budget));
  NpyHeader& header = array.header_;
  if (header.descr && header.descr->is_text())
    header.fields = {{.descr = *header.descr, .descr_text = header.descr_text}};
  return array;
}

std::optional<uint64_t> NpyArray::data_bytes() const {
  if (!header_.descr || pickled()) return std::nullopt;
  return (Product(header_.shape) * header_.descr->item_bytes).ToOptional();
}

absl::Status NpyArray::WhyUnreadable() const {
  const std::optional<NpyDescr>& descr = header_.descr;
  if (descr && descr->has_objects) {
    return Fault(rules::kUnreadableTensor,
                 "the array holds Python objects that could not be read");
  }
  if (descr && !data_bytes()) {
    return Fault(rules::kShapeOverflow,
                 absl::StrCat("the size of the shape ",
                              ShapeText(header_.shape), " overflows 64 bits"));
  }
  if (descr && (descr->dtype != DType::kUnknown || !fields().empty()))
    return absl::OkStatus();
  return UnsupportedNpyDType(header_.descr_text);
}

TensorClaim NpyArray::ToClaim(std::string_view name) const {
  TensorClaim claim{.name = name,
                    .layout = {.shape = header_.shape},
                    .declared_at = offset_,
                    .unreadable = WhyUnreadable()};
  if (!header_.descr || !claim.unreadable.ok()) return claim;
  claim.layout.dtype = header_.descr->dtype;
  claim.layout.big_endian = header_.descr->big_endian;
  if (header_.fortran_order && data_bytes() != 0)
    claim.layout.strides = ColumnMajorStrides(header_.shape);
  return claim;
}

Layout NpyArray::BytesOf(const NpyField& field) const {
  Layout layout{.dtype = DType::kU8, .shape = header_.shape};
  layout.shape.insert(layout.shape.end(), field.shape.begin(),
                      field.shape.end());
  layout.shape.push_back(field.descr.item_bytes);
  if (std::ranges::count(layout.shape, 0) > 0) return layout;
  layout.byte_offset = field.offset;
  layout.strides = header_.fortran_order ? ColumnMajorStrides(header_.shape)
                                         : RowMajorStrides(header_.shape);
  for (uint64_t& stride : layout.strides) stride *= header_.descr->item_bytes;
  layout.strides.insert(layout.strides.end(), field.strides.begin(),
                        field.strides.end());
  layout.strides.push_back(1);
  return layout;
}

absl::Status UnsupportedNpyDType(std::string_view text) {
  return Fault(rules::kUnsupportedDType,
               text.empty() ? "this structured NumPy dtype is not supported"
                            : absl::StrCat("the NumPy dtype ", Quote(text),
                                           " is not supported"));
}

void TryDataAsPickle(const ScanContext& scan, Region array) {
  RecordReader records(*array.source, array.begin, array.end, scan.budget);
  const absl::StatusOr<uint64_t> length = records.Next(ParseNpyPrefix);
  absl::Status status = array.origin.Locate(length.status());
  if (status.ok()) {
    array.begin = records.offset() + *length;
    status = objects::TryAsPickle(scan, array).status();
  }
  objects::ReportUnscanned(status, scan.findings);
}

}  // namespace tensorgate
