// Walks a TAR archive as Python's tarfile does (POSIX ustar and pax, and GNU's
// long names), in blocks of 512 bytes.
//
//   ([extended header, its text]... [header, data])... [zeros]
//
// There is no directory: each header's size says where the next one starts.
#ifndef TENSORGATE_PARSERS_TAR_WALK_H_
#define TENSORGATE_PARSERS_TAR_WALK_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/record_reader.h"
#include "base/source.h"
#include "parsers/tar/header.h"

namespace tensorgate {

// A header, after the extended headers before it were applied.
struct TarMember {
  // Without a leading "./".
  std::string_view name;
  uint64_t header_offset = 0;
  uint64_t data_offset = 0;
  uint64_t size = 0;
  // Never that of an extended header.
  TarKind kind = TarKind::kFile;
  // Whether it is a folder only by the slash in a name that an extended header
  // may have replaced.
  bool is_doubtful_folder = false;
  // The rest is what GNU tar reads otherwise than tarfile.
  bool name_ends_in_slash = false;
  // A prefix in a header without the mark of POSIX.
  bool has_stray_prefix = false;
  // Two PAX headers, or two extended headers that name it differently.
  bool is_extended_twice = false;
  // A global PAX header names it.
  bool has_global_name = false;
  // In any of its headers; see TarHeader::has_plain_numbers.
  bool has_odd_numbers = false;
  // See TarOverrides::spills.
  bool header_spills = false;

  uint64_t end() const { return data_offset + size; }
};

// What follows the block that ends an archive.
enum class TarTail : uint8_t { kZeros, kOtherBytes, kHeader };

class TarWalk {
 public:
  // Names point into `arena`.
  TarWalk(const Source& source, Arena& arena, Budget& budget)
      : source_(source),
        reader_(source, 0, source.size(), budget),
        arena_(arena),
        budget_(budget) {}

  // Empty at a block of zeros or at the file's end.
  absl::StatusOr<std::optional<TarMember>> Next();
  // Call it after Next() has given a regular file.
  absl::Status SkipData(const TarMember& member);

  uint64_t offset() const { return reader_.offset(); }
  // Reads on to the file's end.
  absl::StatusOr<TarTail> ReadTail();

 private:
  absl::StatusOr<bool> NextIsZeroBlock();
  absl::StatusOr<TarOverrides> ReadExtension(const TarHeader& header);
  absl::StatusOr<std::string_view> NameOf(const TarHeader& header,
                                          const TarOverrides& pending);

  const Source& source_;
  RecordReader reader_;
  Arena& arena_;
  Budget& budget_;
  TarOverrides global_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_TAR_WALK_H_
