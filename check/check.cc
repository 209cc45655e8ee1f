// Checks files and folders, and gives one report for each model.
//
// A model may name other files, such as shards or external data. We call those
// its parts, and the model their owner. A part is reported with its owner, so
// no file can be judged until we know whether some model names it. That is why
// the work goes in passes over one Entry for each file:
//
//   1. List      Walk the folders (entry.cc), find which file each line of
//                the checksums means (expected_digests.cc), and read the
//                manifests of stores (stores.cc).
//   2. Owners    Load each file whose format can have parts, and record the
//                files that its loader opens.
//   3. The rest  Check every other file, as a part or alone
//                (entry_checker.cc). Then excuse the configurations that
//                belong to no model (unrelated_files.cc).
//   4. Hash      Compare digests, and look for files that changed
//                meanwhile (integrity.cc). All files are hashed in one pass,
//                so that one model's shards are spread over the threads.
//   5. Report    Warn of missing shards, and collect the entries' reports.
//
// For a lock or a signature (inventory.cc), and in the full check of a remote
// place, pass 4 hashes every file, and goes on from where the earlier passes'
// reads have got (running_digests.cc).
//
// Passes 1 to 3 move an entry between these states:
//
//   kPending -> kSkipped  (1) It is excluded, or is Git's or a cache's own.
//   kPending -> kCovered  (1, 2) The same blob is checked under another name.
//   kPending -> kChecked  (2, 3) It was loaded, or could not be opened.
//   kChecked -> kSkipped  (3) It turned out not to be a model.
//   kChecked -> kCovered  (3) It is a part, and adds nothing to the report of
//                         its owner.
//
// Nothing in this folder knows a format by name. It asks the format table.

#include "tensorgate/check.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "base/ambient.h"
#include "base/memory_lease.h"
#include "base/parallel.h"
#include "base/resources.h"
#include "base/rules/common.h"
#include "base/rules/folder.h"
#include "base/work.h"
#include "check/entry.h"
#include "check/entry_checker.h"
#include "check/expected_digests.h"
#include "check/hashed_files.h"
#include "check/integrity.h"
#include "check/inventory.h"
#include "check/shard_names.h"
#include "check/stores.h"
#include "check/tracked_files.h"
#include "check/unrelated_files.h"
#include "containers/folder.h"
#include "io/real_path.h"
#include "io/remote/remote_call.h"
#include "loaders/format_table.h"

namespace tensorgate {
namespace {

using State = Entry::State;

unsigned FilesAtOnce(unsigned requested) {
  // Checking a file takes up to seven descriptors, and a process may be limited
  // to 256.
  constexpr unsigned kMost = 32;
  if (requested > 0) return requested;
  return std::min(AvailableProcessors(), kMost);
}

// The threads share the memory limit, but each has a stack and a heap of its
// own besides, which count against a limit on the address space.
unsigned ModelsAtOnce(const OpenOptions& options) {
  constexpr uint64_t kBytesPerThread = 128 << 20;
  if (options.threads > 0) return options.threads;
  const uint64_t available = AvailableMemory();
  const uint64_t spare =
      available - std::min(available, options.limits.max_memory_bytes);
  return static_cast<unsigned>(
      std::clamp<uint64_t>(spare / kBytesPerThread, 1, FilesAtOnce(0)));
}

bool HasNumberedParts(std::string_view path) {
  const Format* claimed = FormatClaimedBy(path);
  return claimed != nullptr && claimed->parts == Parts::kNumberedModels;
}

FileReport ReportOf(const std::string& path, const absl::Status& fault) {
  Entry entry{.report = {.path = path}};
  entry.Add(fault);
  return std::move(entry.report);
}

// A digest can follow the reads of a file only if one thread makes them.
CheckOptions ReadingInOrder(CheckOptions options) {
  options.open.threads = 1;
  return options;
}

bool StreamsEveryFile(const CheckOptions& options) {
  const RemoteCall* remote = CurrentAmbient().remote;
  return remote != nullptr && !remote->listing().is_local && !options.quick;
}

// One call of CheckAll() or, with a `request`, of TakeInventory(). Finish()
// runs the passes that follow the listing.
class Run {
 public:
  Run(std::span<const std::string> paths, const CheckOptions& options,
      const InventoryRequest* request, ProgressCounter& progress)
      : options_(options),
        request_(request),
        threads_(ModelsAtOnce(options.open)),
        progress_(progress),
        listing_(ListEntries(paths, options)),
        expected_(options, listing_) {}

  // Without a request, the result has only the report.
  Inventory Finish() && {
    AddListedFilesOfExcludedFolders();
    const StoreFindings stores = ReadStores(listing_, options_, history_);
    hashes_all_ ? PlanHashingAll() : PlanProgress();
    CheckModelsWithParts();
    CheckTheRest();
    ExcuseUnrelatedFiles(listing_);
    MarkExcludedFilesForHashing();
    if (request_ != nullptr) ChooseInventory(listing_, owner_of_, *request_);
    HashedFiles hashed(hash_shares_);
    VerifyDigests(listing_.entries, expected_, options_, hash_, streams_,
                  FilesAtOnce(options_.open.threads), hashed);
    stores.AddTo(listing_.entries);
    WarnOfIncompleteSets(listing_.entries);
    Inventory inventory;
    if (request_ != nullptr)
      FillInventory(listing_, owner_of_, hashed, hash_, inventory);
    inventory.admission.report = Assemble();
    hashed.AddTo(inventory.admission.report, listing_.entries);
    return inventory;
  }

 private:
  void ForEach(size_t count, absl::FunctionRef<void(size_t)> task) const {
    ParallelFor(count, threads_, [task](size_t i) {
      task(i);
      return absl::OkStatus();
    }).IgnoreError();
  }

  // The walk does not enter an excluded folder, but the files in it that the
  // checksums list must still be hashed.
  void AddListedFilesOfExcludedFolders() {
    if (expected_.present().empty()) return;
    absl::flat_hash_set<std::string> known;
    for (const Entry& entry : listing_.entries)
      known.insert(entry.file.location);
    for (const auto& [folder, path, location] : expected_.present()) {
      if (!known.insert(location).second || IsFolder(location)) continue;
      Entry& entry = listing_.entries.emplace_back(
          Entry{.file = FindInFolder(
                    folder, LinksBeneath(folder, options_.open.roots), path),
                .state = State::kSkipped,
                .report = {.path = path}});
      entry.file.selected = false;
    }
  }

  // Parts are not marked, since they are hashed with their owner even if they
  // are excluded.
  void MarkExcludedFilesForHashing() {
    absl::flat_hash_set<std::string_view> listed;
    for (const ExpectedDigests::Present& file : expected_.present())
      listed.insert(file.location);
    for (Entry& entry : listing_.entries) {
      entry.only_hashed = !entry.file.selected &&
                          listed.contains(entry.file.location) &&
                          !owner_of_.contains(entry.file.location) &&
                          !IsFolder(entry.file.location);
    }
  }

  // Loading reads little of a file unless values are checked, so the progress
  // counts only the hashing of a file that is hashed.
  void PlanProgress() {
    if (!options_.progress) return;
    for (const Entry& entry : listing_.entries) {
      if (entry.state != State::kPending) continue;
      const FoundFile& file = entry.file;
      const bool hashed = !expected_.Of(file).empty();
      if (hashed) hash_shares_.Of(file.real_path, file.size);
      load_shares_.Of(file.real_path,
                      hashed && !options_.values ? 0 : file.size);
    }
  }

  void PlanHashingAll() {
    if (streams_) running_.AnticipateOthers(hash_);
    for (const Entry& entry : listing_.entries) {
      const FoundFile& file = entry.file;
      if (!file.fault.ok() || !file.selected) continue;
      std::set<Hash> kinds = KindsFor(expected_.Of(file));
      kinds.insert(hash_);
      running_.Anticipate(file, kinds);
      hash_shares_.Of(file.real_path, file.size);
    }
  }

  // The numbered parts of one model, or the links to one file, would each load
  // the same bytes. They form a group that one thread checks in order, so that
  // it can pass over what an earlier entry has covered.
  void CheckModelsWithParts() {
    absl::flat_hash_map<std::string, size_t> group_of;
    std::vector<std::vector<Entry*>> groups;
    for (Entry& entry : listing_.entries) {
      if (entry.state != State::kPending || !entry.file.fault.ok()) continue;
      const std::string name =
          entry.stored ? entry.PathForLoaders() : entry.file.location;
      std::optional<ShardName> split = ParseShardName(name);
      if (split && !HasNumberedParts(name)) split.reset();
      const auto [group, is_new] = group_of.try_emplace(
          split ? split->set : entry.file.real_path, groups.size());
      if (is_new) groups.emplace_back();
      groups[group->second].push_back(&entry);
    }
    ForEach(groups.size(), [&](size_t i) { CheckGroup(groups[i]); });
  }

  void CheckGroup(std::span<Entry* const> group) {
    absl::flat_hash_set<std::string_view> parts;
    // A cache links one blob into many snapshots. It needs checking only once
    // under each name, unless it names other files, which can differ between
    // snapshots.
    absl::flat_hash_set<std::pair<std::string_view, std::string_view>>
        self_contained;
    for (Entry* entry : group) {
      const FoundFile& file = entry->file;
      if (parts.contains(file.location)) continue;
      const std::pair<std::string_view, std::string_view> identity = {
          file.real_path, BaseName(file.location)};
      // Checksums, manifests and locks say something of a name, not only of a
      // file.
      const bool name_matters =
          request_ != nullptr || file.named || expected_.Lists(file) ||
          entry->stored ||
          (!options_.checksums.empty() && entry->IsReadWithModel());
      if (self_contained.contains(identity) && !name_matters) {
        entry->state = State::kCovered;
        continue;
      }
      checker_.CheckIfItMayHaveParts(*entry);
      if (!entry->names_files) self_contained.insert(identity);
      for (const FoundFile& part : entry->parts) parts.insert(part.location);
    }
  }

  void CheckTheRest() {
    for (const Entry& entry : listing_.entries) {
      for (const FoundFile& part : entry.parts) {
        const Entry*& owner = owner_of_[part.location];
        // An owner that takes the file as raw data wins, because CheckPart()
        // then checks the file in full.
        if (owner == nullptr || entry.part_kind() == Parts::kRawData)
          owner = &entry;
      }
    }
    // Models that name other files are finished by now, so threads may read
    // their entries without a lock.
    ForEach(listing_.entries.size(), [this](size_t i) {
      Entry& entry = listing_.entries[i];
      if (entry.state != State::kPending && entry.state != State::kChecked)
        return;
      if (!entry.names_files) {
        const auto owner = owner_of_.find(entry.file.location);
        owner == owner_of_.end() ? checker_.CheckAlone(entry)
                                 : checker_.CheckPart(entry, *owner->second);
        checker_.CheckOtherNames(entry);
        checker_.CheckCompanion(entry);
      }
      progress_.Complete(load_shares_.Of(entry.file.real_path, 0));
    });
    for (Entry& entry : listing_.entries) {
      // Owners had to wait, since the threads were reading their reports.
      if (!entry.names_files) continue;
      checker_.CheckOtherNames(entry);
      checker_.CheckCompanion(entry);
    }
  }

  bool HoldsModel(const Listing::Folder& folder) const {
    return std::ranges::any_of(folder.entries, [this](size_t i) {
      const Entry& entry = listing_.entries[i];
      return entry.state == State::kChecked ||
             owner_of_.contains(entry.file.location) ||
             (entry.state == State::kCovered &&
              checked_.contains(entry.file.real_path));
    });
  }

  Report Assemble() {
    Report report;
    for (Entry& entry : listing_.entries) {
      if (entry.state == State::kChecked) checked_.insert(entry.file.real_path);
      if (entry.state == State::kChecked || !entry.report.findings.empty()) {
        report.files.push_back(std::move(entry.report));
      } else if (entry.state == State::kSkipped &&
                 !owner_of_.contains(entry.file.location)) {
        report.skipped.push_back(entry.file.path);
      }
    }
    for (const std::string& path : expected_.missing()) {
      report.files.push_back(ReportOf(
          path,
          Fault(rules::kMissingFile,
                "the checksums file lists this file, but it is missing")));
    }
    // An empty report is `unchecked` already. Otherwise a folder without a
    // model needs a finding of its own, or it would pass because a Python file
    // or another folder did.
    if (report.files.empty()) return report;
    for (const Listing::Folder& folder : listing_.folders) {
      if (!HoldsModel(folder))
        report.files.push_back(
            ReportOf(folder.path, Fault(rules::kNothingToCheck,
                                        "no model was found in this folder")));
    }
    return report;
  }

  const CheckOptions& options_;
  const InventoryRequest* request_;
  const bool streams_ = StreamsEveryFile(options_);
  const bool hashes_all_ = streams_ || request_ != nullptr;
  const Hash hash_ = request_ != nullptr ? request_->hash : Hash::kSha256;
  const unsigned threads_;
  ProgressCounter& progress_;
  FileHistory history_;
  RunningDigests running_{request_ != nullptr ? request_->sharding
                                              : Sharding()};
  FileShares load_shares_{progress_, history_, running_};
  FileShares hash_shares_{progress_, history_, running_};
  Listing listing_;
  const ExpectedDigests expected_;
  const CheckOptions load_options_ =
      hashes_all_ ? ReadingInOrder(options_) : options_;
  // If all files are hashed, loading one is part of hashing it.
  EntryChecker checker_{load_options_,
                        hashes_all_ ? hash_shares_ : load_shares_};
  Owners owner_of_;
  absl::flat_hash_set<std::string_view> checked_;
};

Inventory RunCheck(std::span<const std::string> paths,
                   const CheckOptions& options,
                   const InventoryRequest* request) {
  ProgressCounter progress(options.progress);
  Inventory result;
  progress.Run(options.cancel, [&] {
    WithMemoryLimit(options.open.limits.max_memory_bytes, [&] {
      WithPathCache(
          [&] { result = Run(paths, options, request, progress).Finish(); });
    });
    // A child that a poll forked is cancelled, and its report lacks the files
    // that the helpers had taken.
    Report& report = result.admission.report;
    const absl::Status going_on = CheckNotCancelled();
    if (!going_on.ok() && report.verdict() == Verdict::kOk)
      report.files.push_back(ReportOf(paths.front(), going_on));
  });
  return result;
}

}  // namespace

Report Check(const std::string& path, const CheckOptions& options) {
  return CheckAll({&path, 1}, options);
}

Report CheckAll(std::span<const std::string> paths,
                const CheckOptions& options) {
  return RunCheck(paths, options, nullptr).admission.report;
}

Inventory TakeInventory(const std::string& path, const AdmitOptions& options,
                        const InventoryRequest& request) {
  Inventory inventory = RunCheck({&path, 1},
                                 {.open = options.policy.open,
                                  .values = options.policy.values,
                                  .progress = options.progress,
                                  .cancel = options.cancel,
                                  .keep_templates = options.keep_templates},
                                 &request);
  inventory.admission.policy = options.policy;
  return inventory;
}

}  // namespace tensorgate
