#include "validators/checksum.h"

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "openssl/evp.h"

namespace tensorgate {

absl::Status CheckCrc(std::string_view what, uint32_t expected, uint32_t actual,
                      uint64_t offset) {
  if (actual == expected) return absl::OkStatus();
  return Fault(
      rules::kBadCrc,
      absl::StrFormat(
          "%s is corrupt: expected the CRC-32 checksum %08x, found %08x", what,
          expected, actual),
      {offset});
}

absl::StatusOr<std::string> DigestOf(const Source& source, Hash hash) {
  constexpr uint64_t kChunkBytes = 256 << 10;
  ASSIGN_OR_RETURN(Buffer buffer,
                   Buffer::Allocate(std::min(source.size(), kChunkBytes)));
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(
      EVP_MD_CTX_new(), EVP_MD_CTX_free);
  bool working =
      state != nullptr &&
      EVP_DigestInit_ex(state.get(),
                        hash == Hash::kSha1 ? EVP_sha1() : EVP_sha256(),
                        nullptr) == 1;
  for (uint64_t offset = 0; working && offset < source.size();
       offset += kChunkBytes) {
    const MutableByteSpan chunk =
        Prefix(buffer.bytes(), std::min(kChunkBytes, source.size() - offset));
    RETURN_IF_ERROR(source.ReadAt(offset, chunk));
    working = EVP_DigestUpdate(state.get(), chunk.data(), chunk.size()) == 1;
  }
  std::array<uint8_t, EVP_MAX_MD_SIZE> digest;
  unsigned length = 0;
  if (!working ||
      EVP_DigestFinal_ex(state.get(), digest.data(), &length) != 1) {
    return absl::InternalError("OpenSSL cannot compute the digest");
  }
  return absl::BytesToHexString(AsText(Prefix(digest, length)));
}

}  // namespace tensorgate
