#include "loaders/torch/zip_kind.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "containers/container.h"
#include "loaders/format_table.h"
#include "tensorgate/text.h"

namespace tensorgate::torch {
namespace {

// The name's last step, after either kind of slash.
std::string_view LastStep(std::string_view name) {
  return DropPrefix(name, name.find_last_of("/\\") + 1);
}

// The members by which one of PyTorch's loaders knows its archives.
bool IsMarkerMember(std::string_view name) {
  constexpr std::string_view kNames[] = {
      "data.pkl",       "constants.pkl",  "bytecode.pkl",
      "archive_format", "extern_modules", "serialized_exported_program.json"};
  return std::ranges::any_of(kNames,
                             [last = LastStep(name)](std::string_view marker) {
                               return absl::EqualsIgnoreCase(last, marker);
                             });
}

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

// Loaders differ on which folder they look in, so a marker member counts in any
// folder.
bool HasAnywhere(const ZipArchive& archive, std::string_view name) {
  return std::ranges::any_of(archive.members(), [&](const ZipMember& member) {
    const std::string_view base = BaseName(member.name);
    return base.size() == name.size() && absl::EqualsIgnoreCase(base, name);
  });
}

}  // namespace

bool MayBeTorchZip(const ZipArchive& archive) {
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(archive.members(), [&](const ZipMember& member) {
      return absl::EqualsIgnoreCase(LastStep(member.name), name);
    });
  };
  if (std::ranges::none_of(archive.members(), IsMarkerMember, &ZipMember::name))
    return has("model.json") && has("version");
  if (has("byteorder") || has("version")) return true;
  // PyTorch's reader refuses an archive without a version. That may still be a
  // damaged checkpoint, or else a zipped folder with a data.pkl beside its
  // model.
  const auto names_other_model = [](std::string_view name) {
    return !IsMarkerMember(name) && HasModelExtension(name);
  };
  return std::ranges::none_of(archive.members(), names_other_model,
                              &ZipMember::name);
}

bool StartsWithTorchMember(ByteSpan head) {
  Cursor in(head);
  const absl::StatusOr<ZipHeader> first = ParseZipLocalHeader(in);
  return first.ok() && IsMarkerMember(first->name);
}

// AOTIModelPackageLoader (torch/csrc/inductor/aoti_package/) unpacks the names
// that start with "data/aotinductor/MODEL" or "data/constants", once it has
// merged repeated slashes. It then loads or compiles them by their extensions.
bool IsCompiledCode(std::string_view name) {
  if (absl::StrContains(name, "aotinductor") &&
      absl::StrContains(PlainPath(name), "data/aotinductor/"))
    return true;
  return absl::StrContains(name, "constants") &&
         HasExtension(name, ".so .pyd .dll .cpp .o .obj") &&
         absl::StrContains(PlainPath(name), "data/constants");
}

ZipKind IdentifyZip(const ZipArchive& archive, Findings& findings) {
  // aoti_load_package() falls back on a loader that asks for no other member,
  // so this holds for every kind of archive.
  const auto compiled =
      std::ranges::find_if(archive.members(), IsCompiledCode, &ZipMember::name);
  if (compiled != archive.members().end()) {
    findings.Add(rules::kProgramCode,
                 compiled->label() +
                     " is part of a compiled model to AOTInductor, which "
                     "loads that as native code",
                 {compiled->header_offset});
  }
  // torch takes the folder from the first member.
  const std::string_view first =
      archive.members().empty() ? "" : archive.members().front().name;
  ZipKind kind{.format = "pytorch", .root = Prefix(first, first.find('/') + 1)};
  const auto has = [&](std::string_view name) {
    return archive.Find(absl::StrCat(kind.root, name)) != nullptr;
  };
  const auto refused_export = [](std::string_view why) {
    return ZipKind{
        .format = "pt2",
        .refusal = Fault(rules::kTorchExport,
                         absl::StrCat("a .pt2 archive ", why,
                                      ", whose program and weights are not "
                                      "checked"))};
  };
  // torch.export.load falls back on this member if today's layout fails.
  if (HasAnywhere(archive, "serialized_exported_program.json"))
    return refused_export("in the layout of PyTorch 2.7");
  if (has("archive_format")) {
    constexpr std::string_view kOthers[] = {"data.pkl", "constants.pkl",
                                            "bytecode.pkl", "model.json",
                                            ".data/extern_modules"};
    if (std::ranges::any_of(kOthers, has))
      return refused_export("that PyTorch's other loaders would take too");
    if (kind.root.empty() || archive.has_windows_names()) {
      findings.Add(rules::kNoRootFolder,
                   "the archive was zipped again, so that torch.export.load "
                   "finds no root folder");
    }
    return {.format = "pt2", .root = kind.root, .is_export = true};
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
      kind.refusal = Fault(
          rules::kUnknownArchive,
          absl::StrCat("a ZIP archive of ",
                       Count(archive.members().size(), "member"),
                       " without a data.pkl, so not a PyTorch checkpoint"));
    }
  } else if (archive.has_windows_names()) {
    findings.Add(rules::kNoRootFolder,
                 "the checkpoint was zipped with backslashes in its names, so "
                 "torch.load finds no root folder");
  }
  // The oldest archives describe their modules in a model.json.
  // torch.load hands an archive with a constants.pkl to torch.jit.load, unless
  // `weights_only` is set.
  kind.is_script = HasAnywhere(archive, "constants.pkl") ||
                   has("bytecode.pkl") || (has("model.json") && has("version"));
  if (kind.is_script) kind.format = "torchscript";
  return kind;
}

}  // namespace tensorgate::torch
