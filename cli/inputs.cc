#include "cli/inputs.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/channels.h"
#include "cli/output.h"
#include "cli/standard_input.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

absl::StatusOr<std::shared_ptr<Transport>> TransportFor(
    const std::string& path) {
  if (path == "-") return StandardInput();
  if (std::shared_ptr<Transport> transport = TransportByChannels(path))
    return transport;
  return absl::FailedPreconditionError(absl::StrCat(
      Escape(path),
      ": this program has no network code. To read a URL, run `pip install "
      "'tensorgate[remote]'` and use the command that it installs"));
}

}  // namespace

bool IsUrl(std::string_view path) {
  constexpr std::string_view kSchemes[] = {"hf://", "https://", "http://",
                                           "s3://", "gs://"};
  return std::ranges::any_of(kSchemes, [path](std::string_view scheme) {
    return absl::StartsWithIgnoreCase(path, scheme);
  });
}

absl::StatusOr<Inputs> Inputs::Prepare(std::span<const std::string> paths) {
  const auto urls = std::max<uint64_t>(1, std::ranges::count_if(paths, IsUrl));
  RemoteOptions options;
  options.max_kept_bytes /= urls;
  Inputs inputs;
  for (const std::string& path : paths) {
    if ((path != "-" && !IsUrl(path)) || inputs.remotes_.contains(path))
      continue;
    absl::StatusOr<std::shared_ptr<Transport>> transport = TransportFor(path);
    if (!transport.ok()) return transport.status();
    inputs.remotes_.emplace(path, Remote(path, *std::move(transport), options));
  }
  return inputs;
}

const Remote* Inputs::Find(const std::string& path) const {
  const auto found = remotes_.find(path);
  return found == remotes_.end() ? nullptr : &found->second;
}

absl::StatusOr<Model> Inputs::Open(const std::string& path,
                                   const OpenOptions& options) const {
  const Remote* remote = Find(path);
  if (remote == nullptr) return tensorgate::Open(path, options);
  absl::StatusOr<Model> model = tensorgate::Open(*remote, options);
  if (model.ok() && !remote->report().revision.empty()) {
    Terminal::Err().PrintWrapped(
        absl::StrCat(Escape(path), ": at commit ",
                     Escape(remote->report().revision)),
        4);
  }
  return model;
}

absl::StatusOr<Model> Inputs::OpenAndReport(const std::string& path,
                                            const OpenOptions& options) const {
  absl::StatusOr<Model> model = Open(path, options);
  if (model.ok()) PrintFindings(Escape(path) + ": ", model->report());
  return model;
}

}  // namespace tensorgate::cli
