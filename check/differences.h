#ifndef TENSORGATE_CHECK_DIFFERENCES_H_
#define TENSORGATE_CHECK_DIFFERENCES_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "check/inventory.h"

namespace tensorgate {

// What a lock or a signature says of a folder.
struct Record {
  struct File {
    std::string digest;
    std::optional<uint64_t> size;
    std::string same_as;
  };

  // For messages: "the lock".
  std::string_view name;
  Hash hash = Hash::kSha256;
  std::map<std::string, File, std::less<>> files;
  // Whether its maker left a path out on purpose. May be null.
  std::function<bool(std::string_view path)> leaves_out;
};

// Adds a finding to the inventory's report for each file that differs.
void ReportDifferences(const Record& record, Inventory& inventory);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_DIFFERENCES_H_
