#include "validators/signature/signed_files.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/fault.h"
#include "base/rules/admission.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

absl::Status Inconsistent(std::string_view problem) {
  return Fault(rules::kBadSignature,
               absl::StrCat("the signed statement ", problem));
}

// The SHA-256 of digests that are given end to end, in hex.
absl::StatusOr<std::string> DigestOfDigests(std::string_view hex) {
  std::string bytes;
  if (!absl::HexStringToBytes(hex, &bytes))
    return Inconsistent("has a digest that is not in hex");
  return DigestOf(MemorySource(AsBytes(bytes)), Hash::kSha256);
}

struct Shard {
  uint64_t start = 0;
  uint64_t end = 0;
  std::string_view digest;
};

// Every shard but the last is full, so the file can be hashed without the list.
absl::StatusOr<std::string> JoinShards(std::string_view path,
                                       std::vector<Shard> shards,
                                       uint64_t shard_size) {
  std::ranges::sort(shards, {}, &Shard::start);
  std::string digests;
  uint64_t next = 0;
  for (const Shard& shard : shards) {
    if (shard.start != next || next % shard_size != 0 || shard.end <= next ||
        shard.end - next > shard_size)
      return Inconsistent("has shards that do not tile " + Quote(path));
    next = shard.end;
    digests += shard.digest;
  }
  return DigestOfDigests(digests);
}

absl::Status AddShardedFiles(const SignedStatement& statement,
                             SignedFiles& files) {
  std::map<std::string_view, std::vector<Shard>> by_path;
  for (const SignedResource& resource : statement.resources) {
    const std::vector<std::string_view> parts =
        absl::StrSplit(resource.name, absl::MaxSplits(':', 2));
    Shard shard{.digest = resource.digest};
    if (parts.size() != 3 || !absl::SimpleAtoi(parts[1], &shard.start) ||
        !absl::SimpleAtoi(parts[2], &shard.end))
      return Inconsistent("names a shard " + Quote(resource.name));
    by_path[parts[0]].push_back(shard);
  }
  for (auto& [path, shards] : by_path) {
    ASSIGN_OR_RETURN(files.digests[std::string(path)],
                     JoinShards(path, std::move(shards), statement.shard_size));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SignedFiles> CheckStatement(const SignedStatement& statement) {
  const bool is_sha256 = statement.hash_type == "sha256";
  if (!is_sha256 && statement.hash_type != "blake2b") {
    return Fault(
        rules::kUnsupportedSignature,
        absl::StrCat("the files were hashed with ", Quote(statement.hash_type),
                     ", not with sha256 or blake2b"));
  }
  std::string digests;
  for (const SignedResource& resource : statement.resources) {
    if (resource.digest.size() != (is_sha256 ? 64 : 128))
      return Inconsistent("has a digest of the wrong length for " +
                          Quote(resource.name));
    digests += resource.digest;
  }
  ASSIGN_OR_RETURN(const std::string root, DigestOfDigests(digests));
  if (root != statement.root_digest)
    return Inconsistent("has a subject whose digest is not that of its files");
  SignedFiles files{.hash = is_sha256 ? Hash::kSha256 : Hash::kBlake2b};
  if (statement.shard_size > 0) {
    files.sharding = {std::exchange(files.hash, Hash::kShards),
                      statement.shard_size};
    RETURN_IF_ERROR(AddShardedFiles(statement, files));
    return files;
  }
  for (const SignedResource& resource : statement.resources) {
    if (!files.digests.try_emplace(resource.name, resource.digest).second)
      return Inconsistent(
          absl::StrCat("lists ", Quote(resource.name), " twice"));
  }
  return files;
}

}  // namespace tensorgate
