#include "check/differences.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/admission.h"
#include "base/rules/common.h"
#include "io/real_path.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// By the path in the report.
using Differences = std::map<std::string, Finding, std::less<>>;

// The check has reported such a fault, and it proves no difference.
bool IsTrouble(const absl::Status& fault) {
  const Rule* rule = RuleOf(fault);
  return !fault.ok() && rule != &rules::kNotRegularFile &&
         (rule == nullptr || rule->verdict == Verdict::kUnchecked);
}

bool IsInUnreadFolder(std::string_view path, const Inventory& inventory) {
  while (!path.empty()) {
    path = ParentFolder(path);
    const auto folder = inventory.files.find(path.empty() ? "." : path);
    if (folder != inventory.files.end() && IsTrouble(folder->second.fault))
      return true;
  }
  return false;
}

// Empty if they agree.
std::string HowItDiffers(const InventoryFile& file, const Record::File& listed,
                         const Record& record) {
  const auto kind = [](const std::string& same_as) {
    return same_as.empty() ? "a file"
                           : "a link to the folder " + Quote(same_as);
  };
  const auto but = [&record](const auto& found, const auto& expected) {
    return absl::StrCat(found, " but ", record.name, " says ", expected);
  };
  if (!file.fault.ok()) return "it is no regular file within the folder";
  if (file.same_as != listed.same_as)
    return "it is " + but(kind(file.same_as), kind(listed.same_as));
  if (file.size != listed.size.value_or(file.size))
    return "it has " + but(Count(file.size, "byte"), Count(*listed.size, ""));
  if (file.digest == listed.digest) return "";
  return absl::StrCat("its ", Name(record.hash), " is ",
                      but(file.digest, listed.digest));
}

absl::Status Compare(std::string_view path, const InventoryFile& file,
                     const Record& record) {
  if (IsTrouble(file.fault)) return absl::OkStatus();
  if (const auto listed = record.files.find(path);
      listed != record.files.end()) {
    const std::string how = HowItDiffers(file, listed->second, record);
    return how.empty()
               ? absl::OkStatus()
               : Fault(rules::kFileDiffers, "the file was changed: " + how);
  }
  // An empty file has no shards, so a signature of shards cannot list it. It
  // can still take the place of a signed template or configuration.
  const bool is_harmless_and_unlistable =
      record.hash == Hash::kShards && file.size == 0 && !file.digest.empty() &&
      (file.verdict == "skipped" || path.ends_with(".py"));
  if (!is_harmless_and_unlistable &&
      !(record.leaves_out && record.leaves_out(path))) {
    return Fault(
        rules::kFileAdded,
        absl::StrCat(file.same_as.empty() ? "the file was added: "
                                          : "this is a link to a folder, and ",
                     record.name, " does not list it"));
  }
  if (file.verdict == "skipped") return absl::OkStatus();
  return Fault(rules::kUnsignedFile,
               absl::StrCat(record.name, " leaves this file out"));
}

Differences FindDifferences(const Record& record, const Inventory& inventory) {
  Differences differences;
  const auto add = [&](std::string_view path, const absl::Status& fault) {
    if (fault.ok()) return;
    differences.emplace(absl::StrCat(inventory.prefix, path == "." ? "" : path),
                        ToFinding(fault));
  };
  for (const auto& [path, file] : inventory.files)
    add(path, Compare(path, file, record));
  for (const auto& [path, listed] : record.files) {
    if (inventory.files.contains(path) || IsInUnreadFolder(path, inventory))
      continue;
    add(path, Fault(rules::kFileRemoved,
                    absl::StrCat("the file was removed: ", record.name,
                                 " lists it")));
  }
  return differences;
}

// Gives each file that differs an entry among `report.files`.
void MakeEntries(const Differences& differences, Report& report) {
  std::map<std::string_view, FileReport> fresh;
  for (const auto& [path, finding] : differences) fresh[path].path = path;
  for (const FileReport& file : report.files) fresh.erase(file.path);
  for (OtherFile& other : report.other_files) {
    const auto entry = fresh.find(other.path);
    if (entry == fresh.end()) continue;
    entry->second.size = other.size;
    entry->second.digests = std::move(other.digests);
  }
  const auto is_fresh = [&](std::string_view path) {
    return fresh.contains(path);
  };
  std::erase_if(report.skipped, is_fresh);
  std::erase_if(report.other_files,
                [&](const OtherFile& other) { return is_fresh(other.path); });
  for (auto& [path, entry] : fresh) report.files.push_back(std::move(entry));
  std::ranges::stable_sort(report.files, {}, &FileReport::path);
}

}  // namespace

void ReportDifferences(const Record& record, Inventory& inventory) {
  const Differences differences = FindDifferences(record, inventory);
  Report& report = inventory.admission.report;
  inventory.admission.file_count = std::ranges::count_if(
      record.files,
      [](const auto& file) { return file.second.same_as.empty(); });
  MakeEntries(differences, report);
  for (FileReport& file : report.files) {
    const auto difference = differences.find(file.path);
    if (difference == differences.end()) continue;
    file.findings.insert(file.findings.begin(), difference->second);
    file.verdict = std::max(file.verdict, difference->second.rule->verdict);
  }
}

}  // namespace tensorgate
