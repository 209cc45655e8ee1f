#include "loaders/archive/zip_member.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "loaders/archive/inflate.h"
#include "tensorgate/text.h"
#include "validators/zip/checks.h"

namespace tensorgate {

std::string ZipMember::label() const {
  return absl::StrCat("member ", Quote(name));
}

absl::Status ZipMember::readable() const {
  if (data_offset == 0) {
    return Fault(rules::kZipStructure,
                 absl::StrCat(label(), " has no data of its own"),
                 {header_offset});
  }
  absl::Status decodable = CheckZipDecodable(*this);
  if (!decodable.ok()) RETURN_IF_ERROR(CheckZipUnencrypted(*this));
  return decodable;
}

absl::Status ZipMember::CheckCrc(uint32_t actual) const {
  if (!has_crc || actual == crc) return absl::OkStatus();
  RETURN_IF_ERROR(CheckZipUnencrypted(*this));
  return Fault(
      rules::kBadCrc,
      absl::StrFormat(
          "%s is corrupt: expected the CRC-32 checksum %08x, found %08x",
          label(), crc, actual),
      {data_offset});
}

absl::StatusOr<std::unique_ptr<ByteStream>> OpenZipMember(
    const Source& source, const ZipMember& member) {
  RETURN_IF_ERROR(member.readable());
  if (member.deflated())
    return Inflate(source, member.data_offset, member.compressed_size);
  return std::make_unique<RangeStream>(source, member.data_offset);
}

}  // namespace tensorgate
