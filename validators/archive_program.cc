#include "validators/archive_program.h"

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

struct Program {
  // Empty for any kind of archive.
  std::string_view kind;
  std::string_view member;
  // A second member that the loader needs, if any.
  std::string_view beside;
  std::string_view effect;
  bool in_any_folder = false;
};

constexpr Program kPrograms[] = {
    // load_from_zip_file() passes each ":serialized:" value of this JSON file
    // to cloudpickle, whatever else the archive holds.
    {"zip", "data", "", "Stable-Baselines3 unpickles values in"},
    {"", "MAR-INF/MANIFEST.json", "", "TorchServe imports the handler named in",
     true},
    {"tar", "config.json", "weights.th",
     "AllenNLP imports the classes named in"},
};

}  // namespace

absl::Status CheckArchiveProgram(
    std::string_view kind, std::string_view path,
    absl::FunctionRef<bool(std::string_view)> has) {
  for (const Program& program : kPrograms) {
    const bool is_named = path == program.member ||
                          (program.in_any_folder &&
                           path.ends_with(absl::StrCat("/", program.member)));
    if (is_named && (program.kind.empty() || program.kind == kind) &&
        (program.beside.empty() || has(program.beside))) {
      return Fault(rules::kUncheckedConfiguration,
                   absl::StrCat(program.effect, " member ", Quote(path),
                                ", which is not checked"));
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate
