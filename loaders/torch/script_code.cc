#include "loaders/torch/script_code.h"

#include <cstdint>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/torchscript/declarations.h"
#include "validators/export/names.h"

namespace tensorgate::torch {
namespace {

constexpr std::string_view kWhat = "declared classes";
constexpr uint64_t kBytesPerClass = 256;

// libtorch looks for a class of C++ here first, and runs its __setstate__.
bool IsNative(std::string_view name) {
  return name.starts_with("__torch__.torch.classes");
}

// Any other member, such as bytecode.pkl, may be a program to some loader.
bool HoldsNoCode(std::string_view name) {
  return name.starts_with("data/") || name.starts_with("constants/") ||
         name.starts_with("extra/") ||
         (name.starts_with("code/") && name.ends_with(".py.debug_pkl")) ||
         torch_export::IsOneOf(name,
                               "data.pkl constants.pkl version byteorder "
                               ".data/version .data/serialization_id");
}

// The module whose source libtorch finds under this name; empty if none.
std::string ModuleOf(std::string_view name) {
  if (!absl::ConsumePrefix(&name, "code/") ||
      !absl::ConsumeSuffix(&name, ".py") || absl::StrContains(name, '.') ||
      Before(name, '/') != "__torch__")
    return "";
  return absl::StrReplaceAll(name, {{"/", "."}});
}

}  // namespace

absl::StatusOr<std::vector<ScriptClass>> ReadDeclaredClasses(
    ZipArchive& archive, std::string_view root, Arena& arena, Budget& budget) {
  std::vector<ScriptClass> classes;
  for (const ZipMember& member : archive.members()) {
    std::string_view name = member.name;
    if (!absl::ConsumePrefix(&name, root)) return std::vector<ScriptClass>();
    if (member.is_folder() || HoldsNoCode(name)) continue;
    ASSIGN_OR_RETURN(const std::string_view module,
                     arena.Copy(ModuleOf(name), budget));
    if (module.empty() || IsNative(module)) return std::vector<ScriptClass>();
    ASSIGN_OR_RETURN(const ByteSpan source,
                     archive.Read(member, ZipRole::kExtra, arena));
    absl::Status status;
    bool has_native = false;
    const auto declare = [&](std::string_view declared) {
      // The pickle policy keeps a copy of both names.
      status.Update(budget.Charge(
          kBytesPerClass + module.size() + declared.size(), kWhat));
      status.Update(
          budget.Append(classes, ScriptClass{module, declared}, kWhat));
    };
    const auto mention = [&](std::string_view type) {
      has_native |= IsNative(type);
    };
    if (!torchscript::ParseDeclarations(AsText(source), {declare, mention}) ||
        has_native)
      return std::vector<ScriptClass>();
    RETURN_IF_ERROR(status);
  }
  return classes;
}

}  // namespace tensorgate::torch
