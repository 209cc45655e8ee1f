#include "loaders/load.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/safetensors.h"
#include "base/status_macros.h"
#include "containers/folder.h"
#include "io/file_source.h"
#include "loaders/format_table.h"
#include "loaders/readings.h"
#include "validators/download.h"

namespace tensorgate {
namespace {

absl::Status LoadByContent(LoadContext& context, const Input& input,
                           const Probe& probe, const Format* format,
                           Role role) {
  const Format* claimed = FormatClaimedBy(input.path);
  if (format == nullptr) {
    if (role == Role::kShard || HasModelExtension(input.path)) {
      RETURN_IF_ERROR(CheckNotErrorText(probe.head, probe.source.size()));
    }
    return Fault(
        rules::kUnknownFormat,
        absl::StrCat(claimed != nullptr ? absl::StrCat("wrong magic for ",
                                                       claimed->name, ", and ")
                                        : "",
                     "not a known model format; it starts with the bytes ",
                     absl::BytesToHexString(AsText(probe.head).substr(0, 8))));
  }
  if (role == Role::kShard && !format->can_be_shard) {
    return Fault(rules::kShardFormat,
                 absl::StrCat("a file of the format ", format->name,
                              " cannot be a shard"));
  }
  context.set_format(format->name);
  if (claimed != nullptr && !HasExtensionOf(*format, input.path)) {
    context.findings().Add(rules::kExtensionMismatch,
                           absl::StrCat("the extension says ", claimed->name,
                                        ", but the content is ", format->name));
  }
  return format->load(context, input);
}

}  // namespace

absl::Status LoadFile(LoadContext& context, const Input& input, Role role) {
  std::array<uint8_t, Probe::kHeadBytes> buffer;
  const MutableByteSpan head = MutableByteSpan(buffer).first(
      std::min<uint64_t>(buffer.size(), input.source->size()));
  RETURN_IF_ERROR(input.source->ReadAt(0, head));
  const Probe probe{head, *input.source};
  absl::Status loaded = CheckNotFailedDownload(head, input.source->size());
  const Format* format =
      loaded.ok() ? DetectFormat(probe, input.path) : nullptr;
  if (loaded.ok()) loaded = LoadByContent(context, input, probe, format, role);
  FollowOtherReadings(input, probe, format, context.options(),
                      context.findings());
  return loaded;
}

LoadContext::Result Load(OpenedFile file, const Resolver& resolver,
                         const OpenOptions& options, const LoadMode& mode) {
  Budget budget(options.limits);
  Findings findings;
  LoadContext context({options, budget, findings}, mode, resolver);
  context.WithMainFile(std::move(file), [&](const Input& input) {
    return LoadFile(context, input, Role::kModel);
  });
  return std::move(context).Finish();
}

absl::StatusOr<Model> Open(const std::string& path,
                           const OpenOptions& options) {
  const absl::StatusOr<OpenedFile> file = OpenFile(path);
  if (!file.ok()) return Located(path, file.status());
  return Load(*file, FolderResolver(*file, options.roots), options).model;
}

absl::StatusOr<Model> OpenBytes(ByteSpan bytes, const OpenOptions& options,
                                std::shared_ptr<const void> owner) {
  OpenedFile file{
      .path = "<memory>",
      .source = std::make_shared<MemorySource>(bytes, std::move(owner))};
  return Load(std::move(file), MemoryResolver(), options).model;
}

}  // namespace tensorgate
