// The superblock of an HDF5 file, and the address space that it opens.
//
//   [user block] [superblock] [structures and data, in any order]
//
// The superblock lies at byte 0, 512, 1024, 2048 and so on, and addresses count
// from there. Structures refer to each other by address, so nothing in the
// format keeps them from overlapping or forming loops.
#ifndef TENSORGATE_PARSERS_HDF5_SPACE_H_
#define TENSORGATE_PARSERS_HDF5_SPACE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/source.h"
#include "parsers/hdf5/fields.h"

namespace tensorgate::hdf5 {

inline constexpr uint64_t kNoAddress = UINT64_MAX;

// Where a group in the original format keeps its links.
struct SymbolTable {
  uint64_t tree = kNoAddress;
  uint64_t heap = kNoAddress;

  bool operator==(const SymbolTable&) const = default;
};

// A link of such a group, or the superblock's link to the root.
struct SymbolEntry {
  static constexpr uint64_t kBytes = 40;

  // Names and soft links' paths are offsets into the group's local heap.
  uint64_t name = 0;
  uint64_t header = kNoAddress;
  std::optional<uint64_t> soft_path;
  // A copy of the target's own symbol table message.
  std::optional<SymbolTable> cached;
};

absl::StatusOr<SymbolEntry> ParseSymbolEntry(Fields in);

struct Superblock {
  // In the file: where it lies, and where it says that the HDF5 data ends.
  uint64_t offset = 0;
  uint64_t end = 0;
  uint64_t length = 0;
  // How many entries each kind of node has room for.
  uint64_t symbol_capacity = 0;
  uint64_t group_capacity = 0;
  uint64_t chunk_capacity = 0;
  bool has_driver = false;
  SymbolEntry root;
};

// The first place at which libhdf5 would find the signature.
std::optional<uint64_t> FindSuperblock(const Source& source);

absl::StatusOr<Superblock> ParseSuperblock(const Source& source);

// Reads by address, and gives each byte to one structure only. That ends every
// loop, and keeps parsing linear in the size of the file.
class Space {
 public:
  // All arguments must outlive it. What it reads lives in `arena`.
  Space(const Source& source, const Superblock& superblock, Arena& arena,
        Budget& budget);

  const Superblock& superblock() const { return superblock_; }
  Budget& budget() const { return budget_; }

  // Reserves a range for `what`, and returns its offset in the file.
  absl::StatusOr<uint64_t> Claim(uint64_t address, uint64_t length,
                                 std::string_view what);
  // Claims a range and reads it.
  absl::StatusOr<Fields> Read(uint64_t address, uint64_t length,
                              std::string_view what);
  // The same for a range that must start with `signature`, which is skipped.
  absl::StatusOr<Fields> ReadSigned(uint64_t address, uint64_t length,
                                    std::string_view signature,
                                    std::string_view what);

 private:
  const Source& source_;
  const Superblock& superblock_;
  Arena& arena_;
  Budget& budget_;
  // From start to end. Ranges that touch are joined, so there are few.
  std::map<uint64_t, uint64_t> claimed_;
};

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_PARSERS_HDF5_SPACE_H_
