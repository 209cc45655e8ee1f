#include "validators/checksum.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "openssl/evp.h"

namespace tensorgate {
namespace {

constexpr std::string_view kGitHeader = "blob ";

const EVP_MD* AlgorithmOf(Hash kind) {
  if (kind == Hash::kSha256) return EVP_sha256();
  return kind == Hash::kSha512 ? EVP_sha512() : EVP_sha1();
}

// A failure of OpenSSL is remembered, and reported by Finish().
class Hasher {
 public:
  Hasher(Hash kind, uint64_t size)
      : working_(state_ != nullptr &&
                 EVP_DigestInit_ex(state_.get(), AlgorithmOf(kind), nullptr) ==
                     1) {
    if (kind == Hash::kGit)
      Update(AsBytes(absl::StrCat(kGitHeader, size) + '\0'));
  }

  void Update(ByteSpan bytes) {
    working_ = working_ &&
               EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()) == 1;
  }

  absl::StatusOr<std::string> Finish() {
    std::array<uint8_t, EVP_MAX_MD_SIZE> digest;
    unsigned length = 0;
    if (!working_ ||
        EVP_DigestFinal_ex(state_.get(), digest.data(), &length) != 1)
      return absl::InternalError("OpenSSL cannot compute the digest");
    return absl::BytesToHexString(AsText(Prefix(digest, length)));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_{
      EVP_MD_CTX_new(), EVP_MD_CTX_free};
  bool working_;
};

}  // namespace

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

std::string_view Name(Hash kind) {
  switch (kind) {
    case Hash::kSha256:
      return "SHA-256";
    case Hash::kSha512:
      return "SHA-512";
    case Hash::kGit:
      return "Git hash";
    case Hash::kSha1:
      break;
  }
  return "SHA-1";
}

absl::StatusOr<Digests> DigestsOf(const Source& source,
                                  const std::set<Hash>& kinds) {
  constexpr uint64_t kChunkBytes = 256 << 10;
  ASSIGN_OR_RETURN(Buffer buffer,
                   Buffer::Allocate(std::min(source.size(), kChunkBytes)));
  std::map<Hash, Hasher> hashers;
  for (const Hash kind : kinds) hashers.try_emplace(kind, kind, source.size());
  bool is_git_object = false;
  for (uint64_t offset = 0; offset < source.size(); offset += kChunkBytes) {
    const MutableByteSpan chunk =
        Prefix(buffer.bytes(), source.size() - offset);
    RETURN_IF_ERROR(source.ReadAt(offset, chunk));
    if (offset == 0) is_git_object = AsText(chunk).starts_with(kGitHeader);
    for (auto& [kind, hasher] : hashers) hasher.Update(chunk);
  }
  Digests digests;
  for (auto& [kind, hasher] : hashers) {
    ASSIGN_OR_RETURN(digests[kind], hasher.Finish());
  }
  if (is_git_object && kinds.contains(Hash::kGit)) digests[Hash::kSha1].clear();
  return digests;
}

absl::StatusOr<std::string> DigestOf(const Source& source, Hash hash) {
  ASSIGN_OR_RETURN(Digests digests, DigestsOf(source, {hash}));
  return std::move(digests[hash]);
}

}  // namespace tensorgate
