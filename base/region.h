#ifndef TENSORGATE_BASE_REGION_H_
#define TENSORGATE_BASE_REGION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/findings.h"
#include "base/source.h"

namespace tensorgate {

// Where some bytes came from, for the findings about them.
struct Origin {
  // Such as `member "a/data.pkl"`. Empty for the file itself.
  std::string label;
  // False once the bytes were inflated or decoded.
  bool has_file_offsets = true;

  void Report(const Rule& rule, std::string_view message,
              std::optional<uint64_t> offset, Findings& findings) const;
  void Report(Finding finding, Findings& findings) const;
  // Puts the label before a fault's message. Ignores success.
  absl::Status Locate(const absl::Status& status) const;
};

// Fails with `nested-archive` inside more archives, compressed streams and
// saves than any real file has.
absl::Status CheckNesting(int depth);

// A range of the file, or of bytes unpacked from it.
struct Region {
  const Source* source;
  uint64_t begin;
  uint64_t end;
  Origin origin;
  // How many archives and nested saves lie around it.
  int depth = 0;

  uint64_t size() const { return end - begin; }
  // A range that this one holds, with `label` added to its origin.
  Region Inner(const Source& inner, uint64_t offset, uint64_t length,
               std::string_view label) const;
  absl::Status CheckDepth() const { return origin.Locate(CheckNesting(depth)); }
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_REGION_H_
