#include "loaders/torch/script_code.h"

#include <cstdint>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "parsers/torchscript/declarations.h"
#include "tensorgate/text.h"
#include "validators/export/names.h"

namespace tensorgate::torch {
namespace {

constexpr std::string_view kWhat = "declared classes";
constexpr uint64_t kBytesPerClass = 512;
constexpr uint64_t kBytesPerAttribute = 48;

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
    bool is_plain = true;
    absl::flat_hash_set<std::string_view> names;
    const auto declare = [&](std::string_view declared) {
      // The pickle policy keeps a copy of both names.
      status.Update(budget.Charge(
          kBytesPerClass + module.size() + declared.size(), kWhat));
      if (!status.ok()) return;
      is_plain &= names.insert(declared).second;
      classes.push_back({module, declared});
    };
    const auto annotate = [&](std::string_view attribute) {
      status.Update(budget.Charge(kBytesPerAttribute, kWhat));
      if (status.ok()) classes.back().attributes.insert(attribute);
    };
    const auto mention = [&](std::string_view type) {
      is_plain &= !IsNative(type);
    };
    if (!torchscript::ParseDeclarations(AsText(source),
                                        {declare, annotate, mention}) ||
        !is_plain)
      return std::vector<ScriptClass>();
    RETURN_IF_ERROR(status);
  }
  return classes;
}

absl::Status CheckAttributes(const pickle::Graph& graph,
                             std::span<const ScriptClass> classes,
                             Findings& findings) {
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>,
                      const ScriptClass*>
      by_name;
  for (const ScriptClass& each : classes)
    by_name[{each.module, each.name}] = &each;
  for (const pickle::Call& call : graph.calls) {
    if (!call.callee.is(pickle::Kind::kGlobal)) continue;
    const pickle::Global& type = graph.globals[call.callee.index()];
    RETURN_IF_ERROR(ChargeWork(type.module.size() + type.name.size()));
    const auto found = by_name.find(std::pair(type.module, type.name));
    if (found == by_name.end()) continue;
    const std::span<const pickle::Ref> state = graph.Items(call.state);
    for (size_t i = 0; i + 1 < state.size(); i += 2) {
      const std::string_view name = graph.Text(state[i]);
      RETURN_IF_ERROR(ChargeWork(name.size() + kBytesPerAttribute));
      // A flag such as `training` holds no tensor.
      if (state[i + 1].is(pickle::Kind::kBool) ||
          found->second->attributes.contains(name))
        continue;
      findings.Add(rules::kTorchStructure,
                   absl::StrCat("a module has the attribute ", Quote(name),
                                ", which its class does not declare"));
      return absl::OkStatus();
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::torch
