#include "check/file_digests.h"

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "openssl/evp.h"

namespace tensorgate {
namespace {

constexpr std::string_view kGitHeader = "blob ";

const EVP_MD* AlgorithmOf(DigestKind kind) {
  if (kind == DigestKind::kSha256) return EVP_sha256();
  return kind == DigestKind::kSha512 ? EVP_sha512() : EVP_sha1();
}

// A failure of OpenSSL is remembered, and reported by Finish().
class Hasher {
 public:
  Hasher(DigestKind kind, uint64_t size)
      : working_(state_ != nullptr &&
                 EVP_DigestInit_ex(state_.get(), AlgorithmOf(kind), nullptr) ==
                     1) {
    if (kind == DigestKind::kGit)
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

std::string_view Name(DigestKind kind) {
  switch (kind) {
    case DigestKind::kSha256:
      return "SHA-256";
    case DigestKind::kSha512:
      return "SHA-512";
    case DigestKind::kGit:
      return "Git hash";
    case DigestKind::kSha1:
      break;
  }
  return "SHA-1";
}

absl::StatusOr<FileDigests> ComputeDigests(const Source& source,
                                           const std::set<DigestKind>& kinds) {
  constexpr uint64_t kChunkBytes = 256 << 10;
  ASSIGN_OR_RETURN(Buffer buffer,
                   Buffer::Allocate(std::min(source.size(), kChunkBytes)));
  std::map<DigestKind, Hasher> hashers;
  for (const DigestKind kind : kinds)
    hashers.try_emplace(kind, kind, source.size());
  bool is_git_object = false;
  for (uint64_t offset = 0; offset < source.size(); offset += kChunkBytes) {
    const MutableByteSpan chunk =
        Prefix(buffer.bytes(), source.size() - offset);
    RETURN_IF_ERROR(source.ReadAt(offset, chunk));
    if (offset == 0) is_git_object = AsText(chunk).starts_with(kGitHeader);
    for (auto& [kind, hasher] : hashers) hasher.Update(chunk);
  }
  FileDigests digests;
  for (auto& [kind, hasher] : hashers) {
    ASSIGN_OR_RETURN(digests[kind], hasher.Finish());
  }
  if (is_git_object) digests[DigestKind::kSha1].clear();
  return digests;
}

}  // namespace tensorgate
