#include "parsers/protobuf/number_reader.h"

#include <algorithm>

#include "base/slice.h"
#include "base/status_macros.h"

namespace tensorgate::protobuf {
namespace {

// Reads at least one number, and stops at the end of the cursor's span.
template <typename ReadOne>
absl::StatusOr<size_t> ReadEach(Cursor& in, const FieldSpec& spec,
                                std::span<uint64_t> out, ReadOne read_one) {
  for (size_t count = 0; count < out.size(); ++count) {
    const absl::StatusOr<uint64_t> bits = read_one(in);
    if (!bits.ok())
      return count > 0 ? absl::StatusOr<size_t>(count) : bits.status();
    out[count] = spec.Narrow(*bits);
  }
  return out.size();
}

absl::StatusOr<uint64_t> ReadTagged(Cursor& in) {
  ASSIGN_OR_RETURN(const FieldHead head, ReadFieldHead(in));
  return head.value;
}

}  // namespace

absl::Status NumberReader::Read(std::span<uint64_t> out) {
  while (!out.empty()) {
    while (left_ == 0) RETURN_IF_ERROR(OpenNextStretch());
    const std::span<uint64_t> wanted = Prefix(out, left_);
    ASSIGN_OR_RETURN(const size_t count, in_->Next([&](Cursor& in) {
      return ReadSome(in, wanted);
    }));
    left_ -= count;
    out = DropPrefix(out, count);
  }
  return absl::OkStatus();
}

absl::Status NumberReader::OpenNextStretch() {
  if (next_ == nullptr)
    return absl::InternalError("read past the last number of a field");
  stretch_ = next_;
  next_ = stretch_->next_repeat();
  left_ = stretch_->value;
  in_.emplace(source_, stretch_->body_offset(), stretch_->end, budget_);
  return absl::OkStatus();
}

absl::StatusOr<size_t> NumberReader::ReadSome(Cursor& in,
                                              std::span<uint64_t> out) const {
  const FieldSpec& spec = *stretch_->spec;
  if (stretch_->head_bytes == 0) return ReadEach(in, spec, out, ReadTagged);
  if (spec.wire() == WireType::kVarint)
    return ReadEach(in, spec, out, [](Cursor& at) { return ReadVarint(at); });
  return ReadEach(in, spec, out,
                  [&](Cursor& at) { return ReadValue(at, spec.wire()); });
}

}  // namespace tensorgate::protobuf
