// Implements the readers of tensorgate/framing.h.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/source.h"
#include "base/status_macros.h"
#include "io/file_source.h"
#include "parsers/torchlean/checkpoint.h"
#include "tensorgate/framing.h"

namespace tensorgate {

absl::StatusOr<uint64_t> DecodeU64(const FrameFormat& format, ByteSpan bytes) {
  if (bytes.size() != sizeof(uint64_t)) {
    return absl::InvalidArgumentError(absl::StrCat(
        format.name, ": a 64-bit field has 8 bytes, not ", bytes.size()));
  }
  return Cursor(bytes).Read<uint64_t>("a field");
}

absl::StatusOr<bool> HasFrameMagic(const FrameFormat& format,
                                   const std::string& path) {
  ASSIGN_OR_RETURN(FrameReader reader, FrameReader::Open(format, path));
  if (reader.remaining() < format.magic.size()) return false;
  ASSIGN_OR_RETURN(const Buffer start, reader.ReadExact(format.magic.size()));
  return AsText(start.bytes()) == format.magic;
}

absl::StatusOr<FrameReader> FrameReader::Open(const FrameFormat& format,
                                              const std::string& path) {
  const absl::StatusOr<OpenedFile> file = OpenFile(path);
  if (!file.ok()) return Located(path, file.status());
  return FrameReader(format, path, file->source);
}

FrameReader::FrameReader(const FrameFormat& format, ByteSpan bytes)
    : FrameReader(format, "<memory>", std::make_shared<MemorySource>(bytes)) {}

uint64_t FrameReader::remaining() const { return source_->size() - offset_; }

absl::Status FrameReader::ReadHeader() {
  const uint64_t start = offset_;
  ASSIGN_OR_RETURN(const Buffer header,
                   ReadExact(std::min(
                       remaining(), format_.magic.size() + sizeof(uint64_t))));
  Cursor in(header.bytes(), start);
  const absl::Status parsed = torchlean::ParseFrameHeader(in, format_);
  if (!parsed.ok()) offset_ = start;
  return Located(path_, parsed);
}

absl::StatusOr<uint64_t> FrameReader::ReadU64() {
  ASSIGN_OR_RETURN(const Buffer field, ReadExact(sizeof(uint64_t)));
  return DecodeU64(format_, field.bytes());
}

absl::StatusOr<Buffer> FrameReader::ReadExact(uint64_t length) {
  if (length > remaining())
    return Located(path_, Truncated(absl::StrCat("a field of ", format_.name),
                                    length - remaining(), {offset_}));
  absl::StatusOr<Buffer> bytes = Buffer::Allocate(length);
  RETURN_IF_ERROR(Located(path_, bytes.ok()
                                     ? source_->ReadAt(offset_, bytes->bytes())
                                     : bytes.status()));
  offset_ += length;
  return bytes;
}

}  // namespace tensorgate
