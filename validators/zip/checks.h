// Accepts a ZIP archive only if every reader would see the same members in it.
#ifndef TENSORGATE_VALIDATORS_ZIP_CHECKS_H_
#define TENSORGATE_VALIDATORS_ZIP_CHECKS_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "base/findings.h"
#include "parsers/zip/end_record.h"
#include "parsers/zip/headers.h"

namespace tensorgate {

// Success means that the directory lies in the file, directly before the end
// records, and could hold its entries. Lesser faults go to `findings`.
absl::Status CheckZipEnd(const ZipEnd& end, uint64_t file_size,
                         Findings& findings);

// Judges a member's name, flags, method and sizes.
void CheckZipMember(const ZipCentralHeader& member, Findings& findings);

// Why a member's data cannot be decoded, if its header already shows it.
absl::Status CheckZipDecodable(const ZipCentralHeader& member);

absl::Status CheckZipUnencrypted(const ZipCentralHeader& member);

void CheckZipHeadersAgree(const ZipCentralHeader& central,
                          const ZipHeader& local, Findings& findings);

// Takes an archive's members in the file's order, and reports overlaps and gaps
// between them.
class ZipCoverage {
 public:
  explicit ZipCoverage(Findings& findings) : findings_(findings) {}

  // Whether a member that starts at `begin` lies clear of those before it.
  bool Begin(std::string_view name, uint64_t begin);
  void End(uint64_t end) { covered_ = end; }
  void Finish(uint64_t directory_offset) { ReportGap(directory_offset); }

 private:
  void ReportGap(uint64_t next);

  Findings& findings_;
  uint64_t covered_ = 0;
  std::string_view last_name_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_ZIP_CHECKS_H_
