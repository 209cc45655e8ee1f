// Writes a lock for a folder, and holds a folder to one.
#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/admission.h"
#include "base/status_macros.h"
#include "check/differences.h"
#include "check/inventory.h"
#include "check/remote_state.h"
#include "check/waivers.h"
#include "check/whole_file.h"
#include "io/folder_walk.h"
#include "loaders/format_table.h"
#include "parsers/lock/lock_file.h"
#include "tensorgate/tensorgate.h"
#include "validators/companion.h"

namespace tensorgate {
namespace {

absl::Status CheckIsFolder(const std::string& folder) {
  if (IsFolder(folder)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      Escape(folder), Exists(folder) ? ": is not a folder; pin one file with "
                                       "`check --sha256`"
                                     : ": there is no such folder"));
}

bool IsLooserThanDefault(const OpenOptions& open) {
  const Limits usual;
  return !open.allow_globals.empty() || open.allow_hard_links ||
         open.ignore_trailing_bytes ||
         std::ranges::any_of(AllLimits(), [&](const LimitInfo& limit) {
           return open.limits.*limit.field > usual.*limit.field;
         });
}

// A download could bring a lock that waives its own findings.
absl::Status CheckPlace(const std::string& folder, const std::string& lock_path,
                        const Policy& policy, bool has_waivers) {
  if (PathWithin(folder, lock_path).empty() ||
      (!has_waivers && !IsLooserThanDefault(policy.open)))
    return absl::OkStatus();
  return Located(
      lock_path,
      Fault(rules::kLockInFolder,
            absl::StrCat("a lock that ",
                         has_waivers ? "has waivers" : "loosens the policy",
                         " must lie outside the folder")));
}

absl::Status CheckWishes(const std::vector<Waiver>& waivers,
                         const Policy& policy) {
  for (const Waiver& waiver : waivers) {
    if (FindRule(waiver.rule) == nullptr)
      return absl::InvalidArgumentError("there is no rule " +
                                        Quote(waiver.rule));
    if (absl::StripAsciiWhitespace(waiver.reason).empty() ||
        !IsUtf8(waiver.reason)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the waiver for ", Quote(waiver.path), " needs a reason, in UTF-8"));
    }
  }
  if (policy.open.key ||
      !std::ranges::all_of(policy.open.allow_globals, IsUtf8))
    return absl::InvalidArgumentError(
        "a lock can record neither a key nor a global that is not UTF-8");
  return absl::OkStatus();
}

// A slip in the command must not cost a file.
absl::Status CheckDestination(const std::string& lock_path, bool is_inside) {
  const auto refuse = [&lock_path](std::string_view problem) {
    return absl::InvalidArgumentError(
        absl::StrCat(Escape(lock_path), ": ", problem));
  };
  if (is_inside &&
      (HasModelExtension(lock_path) || !CompanionFormat(lock_path).empty()))
    return refuse("a loader would read a file of this name in the folder");
  // A merge conflict leaves a lock that only its name shows to be one.
  const bool is_named_so = BaseName(lock_path) == "lock" ||
                           lock_path.ends_with(".lock") ||
                           lock_path.ends_with("lock.json");
  const std::optional<FileStamp> old = StampAt(lock_path);
  if (!old || (!is_inside && (old->size == 0 || is_named_so)) ||
      ParseWholeFile(lock_path, ParseLockFile).ok())
    return absl::OkStatus();
  return refuse("exists and is not a lock, so it is not replaced");
}

// A lock cannot list itself. `own_path` is empty if it lies elsewhere.
Inventory InventoryBesideLock(const std::string& folder,
                              const std::string& own_path,
                              const AdmitOptions& options) {
  return TakeInventory(folder, options,
                       {.is_optional = [&own_path](std::string_view path) {
                         return path == own_path || IsDownloadersPath(path);
                       }});
}

// Empty but for its report if the folder cannot be listed.
absl::StatusOr<Inventory> RemoteInventory(const Remote& folder,
                                          AdmitOptions options) {
  const Policy policy = options.policy;
  options.policy.open = ForRemote(policy.open);
  Inventory inventory;
  absl::Status is_folder;
  folder.state().Check(inventory.admission.report,
                       [&](const std::string& path) {
                         is_folder = CheckIsFolder(path);
                         if (is_folder.ok())
                           inventory = InventoryBesideLock(path, "", options);
                       });
  RETURN_IF_ERROR(is_folder);
  inventory.admission.policy = policy;
  return inventory;
}

absl::StatusOr<Admission> WriteLock(Inventory inventory,
                                    const std::string& lock_path,
                                    const std::vector<Waiver>& waivers,
                                    const AdmitOptions& options) {
  LockFile lock{.version = kVersion, .policy = options.policy};
  ASSIGN_OR_RETURN(lock.waivers, BindWaivers(waivers, inventory));
  ApplyWaivers(lock.waivers, inventory);
  inventory.admission.waivable = MissingWaivers(inventory);
  if (!inventory.admission.passed()) return std::move(inventory.admission);
  for (const auto& [path, file] : inventory.files) {
    // A file that vanished is no failure of the check, but cannot be locked.
    if (!file.fault.ok()) return Located(inventory.prefix + path, file.fault);
    if (file.same_as.empty()) ++inventory.admission.file_count;
    lock.files.push_back({path, file.size, file.digest,
                          std::string(file.verdict), file.same_as});
  }
  RETURN_IF_ERROR(WriteAtomically(
      lock_path,
      [&lock](Sink& sink) { return sink.Write(AsBytes(LockFileText(lock))); },
      {.cancel = options.cancel}));
  return std::move(inventory.admission);
}

absl::StatusOr<LockFile> ReadLock(const std::string& lock_path) {
  absl::StatusOr<LockFile> lock = ParseWholeFile(lock_path, ParseLockFile);
  if (!lock.ok()) return Located(lock_path, lock.status());
  return lock;
}

AdmitOptions UnderPolicyOf(const LockFile& lock, const AdmitOptions& options) {
  AdmitOptions locked = options;
  locked.policy = lock.policy;
  locked.policy.strict |= options.policy.strict;
  locked.policy.open.roots = options.policy.open.roots;
  locked.policy.open.threads = options.policy.open.threads;
  return locked;
}

Admission Compare(const LockFile& lock, Inventory inventory) {
  // The differences come afterwards, so that no waiver can accept one.
  ApplyWaivers(lock.waivers, inventory);
  Record record{.name = "the lock"};
  for (const LockedFile& file : lock.files)
    record.files[file.path] = {file.sha256, file.size, file.same_as};
  ReportDifferences(record, inventory);
  return std::move(inventory.admission);
}

}  // namespace

absl::StatusOr<Admission> LockFolder(const std::string& folder,
                                     const std::string& lock_path,
                                     const std::vector<Waiver>& waivers,
                                     const AdmitOptions& options) {
  RETURN_IF_ERROR(CheckIsFolder(folder));
  RETURN_IF_ERROR(CheckWishes(waivers, options.policy));
  RETURN_IF_ERROR(
      CheckPlace(folder, lock_path, options.policy, !waivers.empty()));
  const std::string own_path = PathWithin(folder, lock_path);
  RETURN_IF_ERROR(CheckDestination(lock_path, !own_path.empty()));
  return WriteLock(InventoryBesideLock(folder, own_path, options), lock_path,
                   waivers, options);
}

absl::StatusOr<Admission> LockFolder(const Remote& folder,
                                     const std::string& lock_path,
                                     const std::vector<Waiver>& waivers,
                                     const AdmitOptions& options) {
  RETURN_IF_ERROR(CheckWishes(waivers, options.policy));
  RETURN_IF_ERROR(CheckDestination(lock_path, /*is_inside=*/false));
  ASSIGN_OR_RETURN(Inventory inventory, RemoteInventory(folder, options));
  if (inventory.prefix.empty()) return std::move(inventory.admission);
  return WriteLock(std::move(inventory), lock_path, waivers, options);
}

absl::StatusOr<Admission> VerifyLock(const std::string& folder,
                                     const std::string& lock_path,
                                     const AdmitOptions& options) {
  RETURN_IF_ERROR(CheckIsFolder(folder));
  ASSIGN_OR_RETURN(const LockFile lock, ReadLock(lock_path));
  RETURN_IF_ERROR(
      CheckPlace(folder, lock_path, lock.policy, !lock.waivers.empty()));
  return Compare(lock,
                 InventoryBesideLock(folder, PathWithin(folder, lock_path),
                                     UnderPolicyOf(lock, options)));
}

absl::StatusOr<Admission> VerifyLock(const Remote& folder,
                                     const std::string& lock_path,
                                     const AdmitOptions& options) {
  ASSIGN_OR_RETURN(const LockFile lock, ReadLock(lock_path));
  ASSIGN_OR_RETURN(Inventory inventory,
                   RemoteInventory(folder, UnderPolicyOf(lock, options)));
  if (inventory.prefix.empty()) return std::move(inventory.admission);
  return Compare(lock, std::move(inventory));
}

}  // namespace tensorgate
