// Compares bytes with the checksums that a file declares for them.
#ifndef TENSORGATE_VALIDATORS_CHECKSUM_H_
#define TENSORGATE_VALIDATORS_CHECKSUM_H_

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"

namespace tensorgate {

// torch.load ignores a member's CRC, so damage would load as wrong weights.
// Fails with `bad-crc`. `what` names the bytes, which start at `offset`.
absl::Status CheckCrc(std::string_view what, uint32_t expected, uint32_t actual,
                      uint64_t offset);

enum class Hash : uint8_t {
  kSha256,
  kSha512,
  kGit,  // The SHA-1 of "blob SIZE", a NUL and the content.
  kSha1,
  kBlake2b,
  kShards,  // The SHA-256 of the digests of its shards, end to end.
};

// How Hash::kShards cuts a file. The last shard may be shorter.
struct Sharding {
  Hash hash = Hash::kSha256;
  uint64_t bytes = UINT64_MAX;
};

// For messages: "SHA-256", "Git hash".
std::string_view Name(Hash kind);

// Of all the source's bytes, in lower-case hexadecimal.
absl::StatusOr<std::string> DigestOf(const Source& source, Hash hash);

using Digests = std::map<Hash, std::string>;

// Computes several digests of one file, from its bytes in order.
class Digester {
 public:
  Digester(uint64_t size, const std::set<Hash>& kinds, Sharding sharding = {});
  Digester(Digester&& other) noexcept;
  Digester& operator=(Digester&& other) noexcept;
  ~Digester();

  // How many bytes it has had.
  uint64_t position() const { return position_; }
  void Update(ByteSpan bytes);
  // Reads the bytes from position() to `end`.
  absl::Status ReadTo(uint64_t end, const Source& source);
  // Beside kGit, kSha1 is left empty if the content starts like a Git object,
  // whose SHA-1 is another file's Git hash.
  absl::StatusOr<Digests> Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
  uint64_t position_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_CHECKSUM_H_
