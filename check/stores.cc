// Reads the two kinds of store that keep a model as blobs named by digests.
//
//   Ollama  manifests/HOST/NAMESPACE/MODEL/TAG    blobs/sha256-HEX
//   OCI     oci-layout, index.json                blobs/ALGORITHM/HEX
//
// An OCI index leads to manifests and to further indexes, which are blobs too.
//
// Every blob is checked by its content and held to its name with or without a
// manifest, so a manifest cannot hide one. It adds what only it knows: which
// blobs must be there, their sizes, which are weights, their names once they
// are unpacked, and the model that they belong to.

#include "check/stores.h"

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/rules/common.h"
#include "base/rules/folder.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "check/digests_at_hand.h"
#include "io/real_path.h"
#include "loaders/format_table.h"
#include "parsers/store/manifest.h"
#include "tensorgate/text.h"
#include "validators/companion.h"
#include "validators/store/descriptor.h"

namespace tensorgate {
namespace {

using Role = BlobDescriptor::Role;

constexpr std::string_view kOllamaType = "application/vnd.ollama.image.";

// A manifest or an index that is yet to be read.
struct Manifest {
  size_t entry;
  StoreKind store;
  // The store's path as the walk spells it, with a slash.
  std::string root;
  // Quoted for messages. Empty if the model has no name.
  std::string model;
};

// Removes the last step of `path`, and returns it.
std::string_view TakeStep(std::string_view& path) {
  const std::string_view step = BaseName(path);
  path = ParentFolder(path);
  return step;
}

// Ollama passes over other names, such as ".DS_Store" or an editor's backup.
bool IsOllamaTag(std::string_view name) {
  return !name.starts_with('.') && std::ranges::all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-.", c);
  });
}

// The model's name as `ollama list` shows it, if `path` is that of a manifest.
// Then `path` is left as the store's root.
std::optional<std::string> TakeOllamaName(std::string_view& path) {
  std::string_view rest = path;
  const std::string_view tag = TakeStep(rest);
  const std::string_view model = TakeStep(rest);
  const std::string_view owner = TakeStep(rest);
  const std::string_view host = TakeStep(rest);
  if (BaseName(rest) != "manifests" || !IsOllamaTag(tag)) return std::nullopt;
  path = FolderPrefix(rest);
  const std::string name = absl::StrCat(host, "/", owner, "/", model, ":", tag);
  std::string_view shown = name;
  if (absl::ConsumePrefix(&shown, "registry.ollama.ai/"))
    absl::ConsumePrefix(&shown, "library/");
  return std::string(shown);
}

// Ollama reserves a blob's whole size under this name and fills it in pieces,
// so the file can look like a sound model long before it is one.
bool IsPartialBlob(std::string_view path) {
  return absl::ConsumeSuffix(&path, "-partial") && DigestInStorePath(path);
}

bool IsManifest(const BlobDescriptor& blob) {
  constexpr std::array<std::string_view, 5> kTypes = {
      "", "application/vnd.oci.image.index.v1+json",
      "application/vnd.oci.image.manifest.v1+json",
      "application/vnd.docker.distribution.manifest.v2+json",
      "application/vnd.docker.distribution.manifest.list.v2+json"};
  return blob.role == Role::kManifest &&
         std::ranges::count(kTypes, blob.media_type) > 0;
}

// Whether the blob is an archive of the file that its path names. ORAS gives
// the type of a plain TAR to any single file that it pushes.
bool IsPacked(const BlobDescriptor& blob) {
  return absl::StrContains(blob.media_type, ".tar") &&
         (blob.paths.empty() ||
          blob.media_type != "application/vnd.oci.image.layer.v1.tar");
}

// A client drops "." and repeated or final slashes.
std::string CleanPath(std::string_view path) {
  return absl::StrJoin(absl::StrSplit(path, '/',
                                      [](std::string_view step) {
                                        return !step.empty() && step != ".";
                                      }),
                       "/");
}

bool HoldsWeights(const BlobDescriptor& blob) {
  constexpr std::array<std::string_view, 5> kOllamaWeights = {
      "model", "projector", "adapter", "draft", "tensor"};
  std::string_view type = blob.media_type;
  if (absl::ConsumePrefix(&type, kOllamaType))
    return std::ranges::count(kOllamaWeights, type) > 0;
  // Packing tools guess the type from the name, and take a tokenizer's ".model"
  // for weights, so the name decides where there is one.
  if (!blob.paths.empty())
    return std::ranges::any_of(blob.paths, IsNamedLikeModel);
  return type.starts_with("application/vnd.cncf.model.weight.v1.");
}

// Reads like `the layer "config.json" of "llama3:8b"`.
std::string PlaceInModel(const BlobDescriptor& blob, std::string_view model) {
  std::string place = "a layer";
  std::string_view type = blob.media_type;
  if (blob.role == Role::kManifest) {
    place = "a manifest";
  } else if (blob.role == Role::kConfig) {
    place = "the configuration";
  } else if (!blob.paths.empty()) {
    place = absl::StrCat("the layer ", Quote(blob.paths.front()));
  } else if (absl::ConsumePrefix(&type, kOllamaType)) {
    place = absl::StrCat("the ", Quote(type), " layer");
  }
  return absl::StrCat(place, " of ",
                      model.empty() ? "a model without a name" : model);
}

// A manifest with several tags is read once, under the first few together.
absl::flat_hash_map<std::string_view, std::string> NamesByDigest(
    std::span<const BlobDescriptor> blobs) {
  constexpr size_t kEnoughBytes = 200;
  absl::flat_hash_map<std::string_view, std::string> names;
  for (const BlobDescriptor& blob : blobs) {
    if (blob.name.empty()) continue;
    std::string& text = names[blob.digest];
    if (text.size() < kEnoughBytes)
      absl::StrAppend(&text, text.empty() ? "" : " and ", Quote(blob.name));
  }
  return names;
}

// A model in one archive cannot open its parts in another, so what looks like a
// missing file there is only beyond our reach.
void ExcusePartsInOtherLayers(FileReport& report) {
  bool is_invalid = false;
  for (Finding& finding : report.findings) {
    if (finding.rule == &rules::kMissingFile && !finding.member.empty())
      finding.rule = &rules::kPartsInOtherLayers;
    is_invalid |= finding.rule->verdict == Verdict::kInvalid;
  }
  if (report.verdict == Verdict::kInvalid && !is_invalid)
    report.verdict = Verdict::kUnchecked;
}

class StoreReader {
 public:
  StoreReader(Listing& listing, const CheckOptions& options,
              FileHistory& history)
      : listing_(listing), options_(options), history_(history) {}

  StoreFindings Read() && {
    for (const Listing::Folder& folder : listing_.folders) {
      for (const size_t entry : folder.entries) Recognize(entry, folder);
    }
    if (pending_.empty()) return std::move(found_);
    for (size_t i = 0; i < listing_.entries.size(); ++i)
      by_location_.emplace(listing_.entries[i].file.location, i);
    // With a queue, and each file read once, neither depth nor a cycle matters.
    for (; !pending_.empty(); pending_.pop_front()) {
      if (read_.insert(pending_.front().entry).second) Visit(pending_.front());
    }
    return std::move(found_);
  }

 private:
  void Recognize(size_t index, const Listing::Folder& folder) {
    const FoundFile& file = listing_.entries[index].file;
    if (DigestInStorePath(file.path)) {
      std::string_view blobs = file.path;
      TakeStep(blobs);
      roots_with_blobs_.emplace(FolderPrefix(blobs));
    }
    if (!file.selected) return;
    if (IsPartialBlob(file.location) || IsPartialBlob(file.path)) {
      found_.problems[index].Add(rules::kPartialDownload,
                                 "Ollama has not finished downloading this");
    }
    std::string_view root = file.path;
    if (const std::optional<std::string> name = TakeOllamaName(root)) {
      // The blobs of a store that starts above the folder were not listed.
      if (root.size() < folder.path.size()) return;
      pending_.push_back(
          {index, StoreKind::kOllama, std::string(root), Quote(*name)});
    } else if (BaseName(file.path) == "index.json") {
      root = FolderPrefix(file.path);
      // Removing the marker must not hide the manifests.
      if (!Exists(absl::StrCat(root, "oci-layout")) &&
          !IsFolder(absl::StrCat(root, "blobs/sha256")))
        return;
      pending_.push_back({index, StoreKind::kOci, std::string(root)});
    } else {
      return;
    }
    prefix_lengths_.try_emplace(root, JoinPath(folder.path, "").size());
  }

  absl::StatusOr<std::vector<BlobDescriptor>> Parse(const FoundFile& found) {
    // What is kept of a manifest is a small multiple of its size.
    constexpr uint64_t kMemoryPerByte = 8;
    const Limits& limits = options_.open.limits;
    RETURN_IF_ERROR(CheckNotCancelled());
    ASSIGN_OR_RETURN(const OpenedFile file, OpenFound(found));
    history_.NoteOpened(file);
    const uint64_t size = file.source->size();
    if (size > limits.max_memory_bytes / kMemoryPerByte - bytes_read_)
      return OverLimit(limits, &Limits::max_memory_bytes,
                       "memory for manifests");
    bytes_read_ += size;
    absl::StatusOr<std::vector<BlobDescriptor>> blobs;
    RETURN_IF_ERROR(MeteredFor(file, limits, [&] {
      Budget budget(limits);
      Arena arena;
      const absl::StatusOr<ByteSpan> json =
          file.source->Fetch(0, size, arena, budget, "the manifest");
      blobs = json.ok() ? ParseManifest(*json, budget) : json.status();
    }));
    return blobs;
  }

  void Visit(const Manifest& manifest) {
    Entry& entry = listing_.entries[manifest.entry];
    const absl::StatusOr<std::vector<BlobDescriptor>> blobs = Parse(entry.file);
    // Other projects have folders called "manifests" and files called
    // "index.json" too.
    const bool is_store =
        manifest.store == StoreKind::kOci
            ? blobs.ok() || entry.stored ||
                  Exists(absl::StrCat(manifest.root, "oci-layout"))
            : roots_with_blobs_.contains(manifest.root) ||
                  (blobs.ok() &&
                   std::ranges::any_of(*blobs, [](const auto& blob) {
                     return blob.media_type.starts_with(kOllamaType);
                   }));
    if (!is_store) return;
    if (!entry.stored) entry.stored.emplace();
    Findings& findings = found_.problems[manifest.entry];
    if (manifest.store == StoreKind::kOllama) {
      found_.owners[manifest.entry].Add(
          rules::kStoredModel,
          absl::StrCat("the manifest of ", manifest.model));
    }
    if (!blobs.ok()) return findings.Add(blobs.status());
    const auto names = NamesByDigest(*blobs);
    const auto siblings = std::make_shared<BlobNames>();
    const bool many_archives = std::ranges::count_if(*blobs, IsPacked) > 1;
    for (const BlobDescriptor& blob : *blobs) {
      const std::optional<std::string> path =
          CheckDescriptor(blob, manifest.store, findings);
      if (!path) continue;
      const auto name = names.find(blob.digest);
      const std::string& model = manifest.model.empty() && name != names.end()
                                     ? name->second
                                     : manifest.model;
      const std::string place = PlaceInModel(blob, model);
      const std::optional<size_t> index = Find(manifest, blob, *path, place);
      if (!index) continue;
      Entry& layer = listing_.entries[*index];
      NoteNames(blob, layer, siblings, findings);
      layer.stored->shares_folder |= many_archives && IsPacked(blob);
      if (!layer.file.selected) continue;
      found_.owners[*index].Add(rules::kStoredModel, place);
      CheckSize(blob, *index);
      if (manifest.store == StoreKind::kOci && IsManifest(blob))
        pending_.push_back({*index, manifest.store, manifest.root, model});
    }
  }

  // The blob's entry. If it has none, says so unless the globs keep it out.
  std::optional<size_t> Find(const Manifest& manifest,
                             const BlobDescriptor& blob,
                             const std::string& path, std::string_view place) {
    // Early versions of Ollama kept the colon, and a file system may ignore
    // case.
    for (const std::string& spelling :
         {path, absl::AsciiStrToLower(path),
          absl::StrReplaceAll(path, {{"sha256-", "sha256:"}})}) {
      const auto found =
          by_location_.find(LocationOf(manifest.root + spelling));
      if (found != by_location_.end()) return found->second;
    }
    const std::string wanted = manifest.root + path;
    if (!Globs{options_.include, options_.exclude}.Selects(
            DropPrefix(wanted, prefix_lengths_[manifest.root])))
      return std::nullopt;
    // The walk has reported the link or the folder that kept it from the blob.
    if (Exists(wanted) && !IsFolder(wanted)) return std::nullopt;
    const std::string what = absl::StrCat(Quote(path), ", ", place, ", ");
    Findings& findings = found_.problems[manifest.entry];
    if (manifest.store == StoreKind::kOllama) {
      findings.Add(rules::kMissingFile,
                   absl::StrCat(what, Exists(wanted + "-partial")
                                          ? "is only partly downloaded"
                                          : "is missing"));
    } else if (blob.media_type != "application/vnd.oci.empty.v1+json") {
      findings.Add(rules::kAbsentBlob,
                   absl::StrCat(what, "is not here, so it was not checked"));
    }
    return std::nullopt;
  }

  void CheckSize(const BlobDescriptor& blob, size_t index) {
    const FoundFile& file = listing_.entries[index].file;
    Findings& findings = found_.problems[index];
    // A dangling link would otherwise be skipped as no model.
    findings.Add(file.fault);
    if (!file.fault.ok() || !blob.size || *blob.size == file.size) return;
    findings.Add(
        rules::kSizeMismatch,
        absl::StrCat(file.size < *blob.size ? "the blob is cut short"
                                            : "the blob is too long",
                     ": it has ", Count(file.size, "byte"),
                     " but its manifest says ", Count(*blob.size, "")));
  }

  static void NoteNames(const BlobDescriptor& blob, Entry& entry,
                        const std::shared_ptr<BlobNames>& siblings,
                        Findings& findings) {
    // The blob may be read again for each of them.
    constexpr size_t kMostPlaces = 1000;
    Entry::Stored& stored =
        entry.stored ? *entry.stored : entry.stored.emplace();
    stored.holds_weights |= HoldsWeights(blob);
    const std::string_view file = BaseName(entry.file.location);
    for (const std::string& written : blob.paths) {
      if (stored.others.size() + stored.packed_companion_paths.size() >=
          kMostPlaces) {
        return findings.Add(rules::kUnsupportedFormat,
                            absl::StrCat("the blob ", Quote(file),
                                         " has too many names to check"));
      }
      std::string path = CleanPath(written);
      if (!CompanionFormat(path).empty()) {
        (IsPacked(blob) ? stored.packed_companion_paths
                        : stored.companion_paths)
            .insert(path);
      }
      if (IsPacked(blob)) continue;
      const auto [known, is_new] = siblings->try_emplace(path, file);
      if (known->second != file) {
        findings.Add(rules::kDuplicateName,
                     absl::StrCat("two layers have the path ", Quote(path)));
      }
      if (!is_new) continue;
      // Of several names, one that a loader would take for a model comes first.
      std::shared_ptr<const BlobNames> model = siblings;
      if (stored.siblings == nullptr ||
          (IsNamedLikeModel(path) && !IsNamedLikeModel(stored.path))) {
        std::swap(stored.path, path);
        std::swap(stored.siblings, model);
      }
      if (model != nullptr) stored.others.emplace_back(path, model);
    }
  }

  Listing& listing_;
  const CheckOptions& options_;
  FileHistory& history_;
  StoreFindings found_;
  std::deque<Manifest> pending_;
  absl::flat_hash_set<size_t> read_;
  uint64_t bytes_read_ = 0;
  absl::flat_hash_map<std::string_view, size_t> by_location_;
  absl::flat_hash_set<std::string> roots_with_blobs_;
  // By a store's root: the length of the path of the folder that was walked.
  absl::flat_hash_map<std::string, size_t> prefix_lengths_;
};

}  // namespace

void StoreFindings::AddTo(std::span<Entry> entries) const {
  for (const auto& [index, findings] : problems) {
    Entry& entry = entries[index];
    if (entry.stored && entry.stored->shares_folder)
      ExcusePartsInOtherLayers(entry.report);
    Findings unreported;
    for (const Finding& finding : findings.list()) {
      const bool is_known =
          std::ranges::any_of(entry.report.findings, [&](const Finding& known) {
            return known.rule == finding.rule &&
                   known.message == finding.message;
          });
      if (!is_known) unreported.Add(finding);
    }
    entry.Add(unreported);
  }
  for (const auto& [index, findings] : owners) {
    Entry& entry = entries[index];
    if (entry.state == Entry::State::kChecked || !entry.report.findings.empty())
      entry.Add(findings);
  }
}

StoreFindings ReadStores(Listing& listing, const CheckOptions& options,
                         FileHistory& history) {
  return StoreReader(listing, options, history).Read();
}

}  // namespace tensorgate
