#ifndef TENSORGATE_WRITERS_GGUF_ENTRIES_H_
#define TENSORGATE_WRITERS_GGUF_ENTRIES_H_

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tensorgate/convert.h"
#include "tensorgate/gguf.h"

namespace tensorgate::gguf {

// The metadata of a file that is to be written.
class Entries {
 public:
  Entries(std::span<const GgufEntry> stored, std::endian order);

  // A key that is set keeps its place. Removing one that is absent fails, so
  // that a slip cannot leave a bad value behind.
  absl::Status Apply(const MetadataEdit& edit);

  // Puts the key last, as ggml's setters do.
  void Append(std::string_view key, GgufType type, uint64_t bits);

  // The file's header and these entries.
  std::string Encode(uint64_t tensor_count) const;

  // Of the edits so far.
  const std::vector<Finding>& warnings() const { return warnings_; }

 private:
  struct Entry {
    std::string_view key;
    // Null once it is replaced by `encoded`, which has the type and the value.
    const GgufValue* stored = nullptr;
    std::string encoded;
  };

  absl::Status Remove(std::string_view pattern);
  absl::Status Set(const MetadataEdit& edit, std::string_view text);

  std::span<const GgufEntry> stored_;
  std::endian order_;
  std::vector<Entry> entries_;
  std::vector<Finding> warnings_;
};

}  // namespace tensorgate::gguf

#endif  // TENSORGATE_WRITERS_GGUF_ENTRIES_H_
