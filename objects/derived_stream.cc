#include "objects/derived_stream.h"

#include <algorithm>
#include <cstring>

#include "base/slice.h"
#include "base/status_macros.h"
#include "model/read.h"

namespace tensorgate::objects {
namespace {

class CopyingStream final : public DerivedStream {
 public:
  explicit CopyingStream(const TensorRecord& view)
      : DerivedStream({&view}), reader_(view, view.layout.dtype) {}

 private:
  absl::StatusOr<ByteSpan> NextBlock() override {
    return reader_.Next(kChunkBytes);
  }

  PartReader reader_;
};

}  // namespace

absl::Status PartReader::Refill() {
  const uint64_t count =
      std::min(left_, ChunkElements(record_.layout.dtype, dtype_));
  const uint64_t length = count * Info(dtype_).block_bytes;
  if (stream_ == nullptr) {
    ASSIGN_OR_RETURN(chunk_, Buffer::Allocate(length));
    ASSIGN_OR_RETURN(stream_, StreamRecord(record_, dtype_));
  }
  const MutableByteSpan target = Prefix(chunk_.bytes(), length);
  RETURN_IF_ERROR(stream_->Read(target));
  unread_ = target;
  left_ -= count;
  return left_ == 0 ? stream_->Finish() : absl::OkStatus();
}

absl::StatusOr<ByteSpan> PartReader::Next(uint64_t most) {
  if (unread_.empty()) RETURN_IF_ERROR(InStorage(*record_.storage, Refill()));
  const ByteSpan taken = Prefix(unread_, most * Info(dtype_).block_bytes);
  unread_ = DropPrefix(unread_, taken.size());
  return taken;
}

absl::StatusOr<int64_t> PartReader::NextInteger() {
  ASSIGN_OR_RETURN(const ByteSpan bytes, Next(1));
  int64_t value = 0;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

absl::Status ReadPart(const TensorRecord& record, DType dtype,
                      MutableByteSpan out) {
  return InStorage(*record.storage, ReadRecord(record, dtype, out));
}

absl::Status DerivedStream::Read(MutableByteSpan out) {
  while (!out.empty()) {
    if (unread_.empty()) {
      ASSIGN_OR_RETURN(unread_, NextBlock());
    }
    const ByteSpan taken = Prefix(unread_, out.size());
    std::ranges::copy(taken, out.begin());
    unread_ = DropPrefix(unread_, taken.size());
    out = DropPrefix(out, taken.size());
  }
  return absl::OkStatus();
}

absl::Status DerivedStream::Finish() {
  for (const TensorRecord* record : parts_)
    RETURN_IF_ERROR(Verify(*record->storage));
  return absl::OkStatus();
}

Decoder CopyingDecoder(const TensorRecord& view) {
  return [&view](const Source&) -> absl::StatusOr<std::unique_ptr<ByteStream>> {
    return std::make_unique<CopyingStream>(view);
  };
}

}  // namespace tensorgate::objects
