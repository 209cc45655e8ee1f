// NVIDIA NeMo's .nemo: a TAR archive, which older versions compress with gzip.
//
//   ./model_config.yaml    the model's class and its arguments
//   ./model_weights.ckpt   a torch.save of the state dict; a model that is
//                          split among devices has one in a folder for each
//   ./*.model, ./*.txt     tokenizer files, which the YAML names
//
// restore_from() unpacks the archive, and imports and calls what the keys
// `_target_`, `target` and `cls` of the YAML name. Judging those takes YAML's
// escapes, anchors and interpolation, so the file is never `ok`.
#include "loaders/nemo/nemo_loader.h"

#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/opened_file.h"
#include "base/rules/archive.h"
#include "loaders/archive.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// NeMo takes the configuration from whichever folder has one.
std::optional<std::string> FindConfiguration(const Container& members) {
  for (size_t index = 0; index < members.size(); ++index) {
    std::string path = members.PathOf(index);
    if (BaseName(path).ends_with("model_config.yaml")) return path;
  }
  return std::nullopt;
}

Match MatchNemo(const Probe& /*probe*/, Container* members) {
  return FindConfiguration(*members) ? Match::kYes : Match::kIfNamedSo;
}

absl::Status LoadNemo(LoadContext& context, const Input& input,
                      Container& members) {
  const std::optional<std::string> configuration = FindConfiguration(members);
  context.findings().Add(
      {.rule = &rules::kUncheckedConfiguration,
       .message = absl::StrCat("NeMo imports and calls what ",
                               configuration ? "member " + Quote(*configuration)
                                             : "its configuration",
                               " names, which is not checked"),
       .member = configuration.value_or("")});
  absl::Status status = LoadArchive(context, input, members);
  context.set_format(kNemoFormat.name);
  return status;
}

}  // namespace

constexpr Format kNemoFormat = {.name = "nemo",
                                .extensions = ".nemo",
                                .container = &kTarFormat,
                                .match_members = MatchNemo,
                                .load_members = LoadNemo};

}  // namespace tensorgate
