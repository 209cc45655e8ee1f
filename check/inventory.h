// A check that also hashes every file, for a lock or a signature.
#ifndef TENSORGATE_CHECK_INVENTORY_H_
#define TENSORGATE_CHECK_INVENTORY_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "check/entry.h"
#include "check/hashed_files.h"
#include "tensorgate/admit.h"
#include "validators/checksum.h"

namespace tensorgate {

struct InventoryRequest {
  Hash hash = Hash::kSha256;
  Sharding sharding;
  // Whether a path need not be listed. That holds only for a file which nothing
  // loads; a model, code or a configuration is listed wherever it lies.
  std::function<bool(std::string_view path)> is_optional;
};

struct InventoryFile {
  uint64_t size = 0;
  // In hex. Empty for a folder's second name, and if there is a fault.
  std::string digest;
  absl::Status fault;
  // That of its model, or "skipped" if it is no model and no loader reads it.
  std::string_view verdict;
  // For a folder's second name: the first.
  std::string same_as;
};

struct Inventory {
  // What the report puts before each of the paths below.
  std::string prefix;
  // By the path from the folder down. A file that was named alone is ".".
  std::map<std::string, InventoryFile, std::less<>> files;
  Admission admission;
};

// Defined in check.cc, which calls the two below between its passes.
Inventory TakeInventory(const std::string& path, const AdmitOptions& options,
                        const InventoryRequest& request);

// Sets `inventoried` in the entries to be listed.
void ChooseInventory(Listing& listing, const Owners& owners,
                     const InventoryRequest& request);

void FillInventory(const Listing& listing, const Owners& owners,
                   const HashedFiles& hashed, Hash hash, Inventory& inventory);

// Whether Git or `hf download --local-dir` keeps its records there. They change
// with every command, and differ between two copies of one repository.
bool IsDownloadersPath(std::string_view path);

// The path from `folder` down that the name `path` has; empty if it has none.
std::string PathWithin(const std::string& folder, const std::string& path);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_INVENTORY_H_
