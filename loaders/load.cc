#include "loaders/load.h"

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/safetensors.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "containers/folder.h"
#include "io/file_source.h"
#include "io/folder_walk.h"
#include "io/real_path.h"
#include "loaders/format_table.h"
#include "loaders/members.h"
#include "loaders/readings.h"
#include "model/model_reads.h"
#include "validators/download.h"

namespace tensorgate {
namespace {

// A file whose format is known, with its container if it has one.
struct Detected {
  const Format* format = nullptr;
  absl::StatusOr<std::unique_ptr<Container>> members = nullptr;
};

Detected OpenAs(const Format& format, LoadContext& context, const Input& input,
                const Probe& probe) {
  context.set_format(format.name);
  if (format.container != nullptr)
    return {&format, format.container->open(context, input, probe)};
  if (format.open == nullptr) return {&format};
  auto members = format.open(context, input, probe);
  const Format* inner = DetectFormatIn(
      format, probe, members.ok() ? members->get() : nullptr, input.path);
  if (inner == nullptr) return {&format, std::move(members)};
  context.set_format(inner->name);
  return {inner, std::move(members)};
}

absl::Status RunLoader(const Detected& detected, LoadContext& context,
                       const Input& input) {
  const Format& format = *detected.format;
  context.NoteDetected(format);
  if (!format.is_in_container()) return format.load(context, input);
  RETURN_IF_ERROR(detected.members.status());
  Container& members = **detected.members;
  RETURN_IF_ERROR(members.CheckNames(format.member_names));
  return format.load_members(context, input, members);
}

absl::Status RefuseUnknown(const Input& input, const Probe& probe,
                           FileRole role) {
  if (role == FileRole::kShard || HasModelExtension(input.path))
    RETURN_IF_ERROR(CheckNotErrorText(probe.head, probe.source.size()));
  const Format* claimed = FormatClaimedBy(input.path);
  return Fault(
      rules::kUnknownFormat,
      absl::StrCat(claimed != nullptr ? absl::StrCat("wrong magic for ",
                                                     claimed->name, ", and ")
                                      : "",
                   "not a known model format; it starts with the bytes ",
                   absl::BytesToHexString(Prefix(AsText(probe.head), 8))));
}

// A model in a text format can look like a failed download, as XML with a
// <body> looks like a web page. It must not be dismissed as one.
absl::Status CheckDownload(const Probe& probe) {
  absl::Status status = CheckNotFailedDownload(probe.head, probe.source.size());
  const Rule* rule = RuleOf(status);
  const bool is_text = rule == &rules::kHtmlPage || rule == &rules::kLfsPointer;
  if (is_text && DetectFormat(probe, "") != nullptr) return absl::OkStatus();
  return status;
}

// Sets `content` to the format, if one is found.
absl::Status LoadByContent(LoadContext& context, const Input& input,
                           const Probe& probe, FileRole role,
                           const Format*& content) {
  RETURN_IF_ERROR(CheckDownload(probe));
  content = DetectFormat(probe, input.path);
  if (content == nullptr) return RefuseUnknown(input, probe, role);
  const Detected detected = OpenAs(*content, context, input, probe);
  content = detected.format;
  if (role == FileRole::kShard && !content->can_be_shard) {
    context.Fail(detected.members.status());
    return Fault(rules::kShardFormat,
                 absl::StrCat("a file of the format ", content->name,
                              " cannot be a shard"));
  }
  if (const Format* claimed = FormatClaimedBy(input.path);
      claimed != nullptr && !HasExtensionOf(*content, input.path)) {
    context.findings().Add(
        rules::kExtensionMismatch,
        absl::StrCat("the extension says ", claimed->name,
                     ", but the content is ", content->name));
  }
  return RunLoader(detected, context, input);
}

// Other programs use some of these names too, so a file that has the format's
// content is preferred.
std::string OwnFileOf(const std::string& path) {
  if (!IsFolder(path)) return path;
  std::optional<std::string> first;
  for (const Format* format : AllFormats()) {
    if (format->name_in_folder.empty()) continue;
    std::string own = JoinPath(path, format->name_in_folder);
    if (!StampAt(own)) continue;
    const absl::StatusOr<OpenedFile> file = OpenFile(own);
    if (file.ok() && DetectFormatOf(*file) != nullptr) return own;
    if (!first) first = std::move(own);
  }
  return first.value_or(path);
}

}  // namespace

const Format* DetectFormatOf(const OpenedFile& file) {
  std::array<uint8_t, Probe::kHeadBytes> buffer;
  const ByteSpan head = file.source->ReadUpTo(0, buffer).value_or(ByteSpan());
  return head.empty()
             ? nullptr
             : DetectFormat({head, *file.source, file.path}, file.path);
}

absl::Status LoadAs(const Format& format, LoadContext& context,
                    const Input& input, const Probe& probe) {
  return RunLoader(OpenAs(format, context, input, probe), context, input);
}

absl::Status LoadFile(LoadContext& context, const Input& input, FileRole role) {
  std::array<uint8_t, Probe::kHeadBytes> buffer;
  ASSIGN_OR_RETURN(const ByteSpan head, input.source->ReadUpTo(0, buffer));
  const Probe probe{head, *input.source, input.path};
  if (context.mode().verify_payloads) KeepBytesForReadings(probe);
  const Format* content = nullptr;
  absl::Status loaded = LoadByContent(context, input, probe, role, content);
  FollowOtherReadings(context.scan(), input, probe, content,
                      context.holds_no_model());
  return loaded;
}

ScanContext OutermostScan(const OpenOptions& options, Budget& budget,
                          Findings& findings) {
  return {options, budget, findings, ScanRegion};
}

LoadContext::Result Load(OpenedFile file, const Resolver& resolver,
                         const OpenOptions& options, const LoadMode& mode) {
  Budget budget(options.limits);
  Findings findings;
  ScanContext scan = OutermostScan(options, budget, findings);
  scan.reads = std::make_shared<ModelReads>(options.limits);
  LoadContext context(scan, mode, resolver);
  const absl::Status metered = Metered([&] {
    Admit(scan.reads.get(), options.limits.max_work_bytes,
          options.limits.max_work_bytes);
    context.WithMainFile(std::move(file), [&](const Input& input) {
      return LoadFile(context, input);
    });
    scan.reads->set_allowance(CurrentWork().allowed);
    return CheckWork();
  });
  // A reading that was cut short may have looked like a file of another kind.
  if (const Rule* rule = RuleOf(metered);
      rule != nullptr && !findings.Has(*rule))
    context.Fail(metered);
  return std::move(context).Finish();
}

absl::StatusOr<Model> Open(const std::string& path,
                           const OpenOptions& options) {
  absl::StatusOr<Model> model;
  WithPathCache([&] {
    const std::string own = OwnFileOf(path);
    const absl::StatusOr<OpenedFile> file = OpenFile(own);
    model =
        file.ok()
            ? Load(*file, FolderResolver(*file, options.roots), options).model
            : Located(own, file.status());
  });
  return model;
}

absl::StatusOr<Model> OpenBytes(ByteSpan bytes, const OpenOptions& options,
                                std::shared_ptr<const void> owner) {
  OpenedFile file{
      .path = "<memory>",
      .source = std::make_shared<MemorySource>(bytes, std::move(owner))};
  return Load(std::move(file), MemoryResolver(), options).model;
}

}  // namespace tensorgate
