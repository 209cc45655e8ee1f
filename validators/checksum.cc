#include "validators/checksum.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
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
  if (kind == Hash::kBlake2b) return EVP_blake2b512();
  return kind == Hash::kSha512 ? EVP_sha512() : EVP_sha1();
}

// A failure of OpenSSL is remembered, and reported by Finish().
class Hasher {
 public:
  explicit Hasher(Hash kind, uint64_t size = 0)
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

  // Feeds this with the digest of `other`, and finishes that.
  void Absorb(Hasher& other) {
    const absl::StatusOr<std::string> digest = other.Finish();
    working_ = working_ && digest.ok();
    if (working_) Update(AsBytes(*digest));
  }

  // As bytes.
  absl::StatusOr<std::string> Finish() {
    std::array<uint8_t, EVP_MAX_MD_SIZE> digest;
    unsigned length = 0;
    if (!working_ ||
        EVP_DigestFinal_ex(state_.get(), digest.data(), &length) != 1)
      return absl::InternalError("OpenSSL cannot compute the digest");
    return std::string(AsText(Prefix(digest, length)));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_{
      EVP_MD_CTX_new(), EVP_MD_CTX_free};
  bool working_;
};

class ShardHasher {
 public:
  explicit ShardHasher(Sharding sharding)
      : sharding_(sharding), shard_(sharding.hash) {}

  void Update(ByteSpan bytes) {
    while (!bytes.empty()) {
      const ByteSpan part = Prefix(bytes, sharding_.bytes - filled_);
      shard_.Update(part);
      filled_ += part.size();
      bytes = DropPrefix(bytes, part.size());
      if (filled_ == sharding_.bytes) EndShard();
    }
  }

  absl::StatusOr<std::string> Finish() {
    if (filled_ > 0) EndShard();
    return all_.Finish();
  }

 private:
  void EndShard() {
    all_.Absorb(shard_);
    shard_ = Hasher(sharding_.hash);
    filled_ = 0;
  }

  Sharding sharding_;
  Hasher shard_;
  Hasher all_{Hash::kSha256};
  uint64_t filled_ = 0;
};

}  // namespace

absl::Status CheckCrc(std::string_view what, uint32_t expected, uint32_t actual,
                      uint64_t offset) {
  if (actual == expected) return absl::OkStatus();
  return Fault(rules::kBadCrc,
               absl::StrCat(what, " is corrupt: expected the CRC-32 checksum ",
                            absl::Hex(expected, absl::kZeroPad8), ", found ",
                            absl::Hex(actual, absl::kZeroPad8)),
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
    case Hash::kBlake2b:
      return "BLAKE2b";
    case Hash::kShards:
      return "digest of shards";
    case Hash::kSha1:
      break;
  }
  return "SHA-1";
}

struct Digester::State {
  std::map<Hash, Hasher> hashers;
  std::optional<ShardHasher> shards;
  // As much as kGitHeader is long.
  std::string start;
};

Digester::Digester(uint64_t size, const std::set<Hash>& kinds,
                   Sharding sharding)
    : state_(std::make_unique<State>()) {
  for (const Hash kind : kinds) {
    if (kind == Hash::kShards) {
      state_->shards.emplace(sharding);
    } else {
      state_->hashers.try_emplace(kind, kind, size);
    }
  }
}

Digester::Digester(Digester&& other) noexcept = default;
Digester& Digester::operator=(Digester&& other) noexcept = default;
Digester::~Digester() = default;

void Digester::Update(ByteSpan bytes) {
  State& state = *state_;
  state.start += Prefix(AsText(bytes), kGitHeader.size() - state.start.size());
  for (auto& [kind, hasher] : state.hashers) hasher.Update(bytes);
  if (state.shards) state.shards->Update(bytes);
  position_ += bytes.size();
}

absl::Status Digester::ReadTo(uint64_t end, const Source& source) {
  constexpr uint64_t kChunkBytes = 256 << 10;
  if (end <= position_) return absl::OkStatus();
  ASSIGN_OR_RETURN(Buffer buffer,
                   Buffer::Allocate(std::min(end - position_, kChunkBytes)));
  while (position_ < end) {
    const MutableByteSpan chunk = Prefix(buffer.bytes(), end - position_);
    RETURN_IF_ERROR(source.ReadAt(position_, chunk));
    Update(chunk);
  }
  return absl::OkStatus();
}

absl::StatusOr<Digests> Digester::Finish() {
  State& state = *state_;
  Digests digests;
  for (auto& [kind, hasher] : state.hashers) {
    ASSIGN_OR_RETURN(digests[kind], hasher.Finish());
  }
  if (state.shards) {
    ASSIGN_OR_RETURN(digests[Hash::kShards], state.shards->Finish());
  }
  for (auto& [kind, digest] : digests) digest = absl::BytesToHexString(digest);
  if (state.start == kGitHeader && digests.contains(Hash::kGit))
    digests[Hash::kSha1].clear();
  return digests;
}

absl::StatusOr<std::string> DigestOf(const Source& source, Hash hash) {
  Digester digester(source.size(), {hash});
  RETURN_IF_ERROR(digester.ReadTo(source.size(), source));
  ASSIGN_OR_RETURN(Digests digests, digester.Finish());
  return std::move(digests[hash]);
}

}  // namespace tensorgate
