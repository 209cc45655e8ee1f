#include "loaders/torch/zip_kind.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/torch.h"
#include "tensorgate/text.h"

namespace tensorgate::torch {
namespace {

constexpr std::string_view kModelExtensions[] = {
    ".pt",  ".pth",         ".ckpt", ".bin",  ".pkl",
    ".tar", ".safetensors", ".onnx", ".gguf", ".npz"};

// The shortest folder that has a data.pkl.
std::optional<std::string_view> FindAnyRoot(const ZipArchive& archive) {
  std::optional<std::string_view> root;
  for (const ZipMember& member : archive.members()) {
    const std::string_view folder = FolderPrefix(member.name);
    if (absl::EqualsIgnoreCase(BaseName(member.name), "data.pkl") &&
        (!root || folder.size() < root->size()))
      root = folder;
  }
  return root;
}

// Loaders differ on the folder that they look in, so a telling name counts in
// any.
bool HasAnywhere(const ZipArchive& archive, std::string_view name) {
  return std::ranges::any_of(archive.members(), [&](const ZipMember& member) {
    const std::string_view base = BaseName(member.name);
    return base.size() == name.size() && absl::EqualsIgnoreCase(base, name);
  });
}

absl::Status NoCheckpoint(const ZipArchive& archive) {
  const auto refuse = [](std::string_view what) {
    return Fault(rules::kUnknownArchive, what);
  };
  if (archive.Find("config.json") != nullptr &&
      archive.Find("metadata.json") != nullptr) {
    return refuse(
        "a Keras archive, whose configuration can name code to run; that and "
        "its weights are not checked");
  }
  if (archive.Find("schema.json") != nullptr)
    return refuse(
        "a skops archive, whose schema names code to run; it is not checked");
  for (const ZipMember& member : archive.members()) {
    const auto has = [&](std::string_view extension) {
      return absl::EndsWithIgnoreCase(member.name, extension);
    };
    if (std::ranges::any_of(kModelExtensions, has)) {
      return refuse(
          absl::StrCat("a ZIP archive wrapped round ", Quote(member.name),
                       ", and not itself a checkpoint; unpack it first"));
    }
  }
  return refuse(absl::StrCat(
      "a ZIP archive of ", Count(archive.members().size(), "member"),
      " without a data.pkl, so not a PyTorch checkpoint"));
}

}  // namespace

ZipKind IdentifyZip(const ZipArchive& archive, Findings& findings) {
  // torch takes the folder from the first member.
  const std::string_view first =
      archive.members().empty() ? "" : archive.members().front().name;
  ZipKind kind{.format = "pytorch",
               .root = first.substr(0, first.find('/') + 1)};
  const auto has = [&](std::string_view name) {
    return archive.Find(absl::StrCat(kind.root, name)) != nullptr;
  };
  if (has("archive_format") ||
      HasAnywhere(archive, "serialized_exported_program.json")) {
    return {.format = "pt2",
            .refusal = Fault(rules::kTorchExport,
                             "a .pt2 archive from torch.export, whose program "
                             "and weights are not checked")};
  }
  if (has(".data/extern_modules")) {
    return {.format = "torch-package",
            .refusal = Fault(rules::kTorchExport,
                             "a torch.package archive, whose Python code and "
                             "weights are not checked")};
  }
  if (kind.root.empty() || !has("data.pkl")) {
    if (const std::optional<std::string_view> root = FindAnyRoot(archive)) {
      kind.root = *root;
      findings.Add(rules::kNoRootFolder,
                   root->empty()
                       ? "the checkpoint was zipped without its root folder, "
                         "which torch.load needs"
                       : absl::StrCat("the checkpoint lies in ", Quote(*root),
                                      ", and torch.load looks only in the "
                                      "first member's root folder"));
    } else {
      kind.format = "zip";
      kind.refusal = NoCheckpoint(archive);
    }
  } else if (archive.has_windows_names()) {
    findings.Add(rules::kNoRootFolder,
                 "the checkpoint was zipped with backslashes in its names, so "
                 "torch.load finds no root folder");
  }
  // The oldest archives describe their modules in a model.json.
  kind.has_code = HasAnywhere(archive, "constants.pkl") ||
                  has("bytecode.pkl") || (has("model.json") && has("version"));
  if (kind.has_code) {
    kind.format = "torchscript";
    findings.Add(
        rules::kTorchScript,
        "the archive is TorchScript, and holds code that loading it would run");
  }
  return kind;
}

}  // namespace tensorgate::torch
