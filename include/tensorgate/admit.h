// Admits a whole folder, and later proves that it is what was admitted.
//
// An error status means that the work could not be done, as when a lock cannot
// be read. What is wrong with the folder is a finding in the Admission.
#ifndef TENSORGATE_ADMIT_H_
#define TENSORGATE_ADMIT_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/check.h"
#include "tensorgate/policy.h"
#include "tensorgate/report.h"

namespace tensorgate {

// Accepts the findings of one rule in one file, as long as it has these bytes.
struct Waiver {
  // From the folder down.
  std::string path;
  std::string rule;
  std::string reason;
  // LockFolder() fills this in.
  std::string sha256;

  auto operator<=>(const Waiver&) const = default;
};

struct AdmitOptions {
  Policy policy;
  // Keep the text of chat templates in their findings.
  bool keep_templates = false;
  ByteProgress progress;
  const std::atomic<bool>* cancel = nullptr;
};

struct Admission {
  // The check of the folder. Each difference from the lock or the signature is
  // one more finding. A waived finding still counts in its file's verdict.
  Report report;
  // The one that was in force.
  Policy policy;
  // How many files the lock or the signature lists.
  uint64_t file_count = 0;
  // The failures that a waiver could accept. Only LockFolder() lists them.
  std::vector<Waiver> waivable;

  // Whether a model was checked, and no finding is a failure under the policy.
  bool passed() const;
};

// Checks the folder and, only if it passes, writes the lock atomically. A
// waiver without a reason, or that no finding needs, is InvalidArgument.
absl::StatusOr<Admission> LockFolder(const std::string& folder,
                                     const std::string& lock_path,
                                     const std::vector<Waiver>& waivers = {},
                                     const AdmitOptions& options = {});

// Compares the folder with the lock, and checks it under the lock's policy. Of
// `options.policy`, only `strict` and the machine's `roots` and `threads`
// count.
absl::StatusOr<Admission> VerifyLock(const std::string& folder,
                                     const std::string& lock_path,
                                     const AdmitOptions& options = {});

// The same for an OpenSSF model signature in key mode, over a folder or one
// file. If the signature does not hold, nothing else is read, and the report
// has only the signature's entry.
absl::StatusOr<Admission> VerifySignature(const std::string& path,
                                          const std::string& signature_path,
                                          const std::string& public_key_path,
                                          const AdmitOptions& options = {});

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_ADMIT_H_
