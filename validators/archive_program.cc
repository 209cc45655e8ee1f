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
};

constexpr Program kPrograms[] = {
    // load_from_zip_file() passes each ":serialized:" value of this JSON file
    // to cloudpickle, whatever else the archive holds.
    {"zip", "data", "", "Stable-Baselines3 unpickles values in"},
    {"", "MAR-INF/MANIFEST.json", "",
     "TorchServe imports the handler named in"},
    {"tar", "config.json", "weights.th",
     "AllenNLP imports the classes named in"},
};

}  // namespace

absl::Status CheckArchiveProgram(
    std::string_view kind, absl::FunctionRef<bool(std::string_view)> has) {
  for (const Program& program : kPrograms) {
    if ((program.kind.empty() || program.kind == kind) && has(program.member) &&
        (program.beside.empty() || has(program.beside))) {
      return Fault(
          rules::kUncheckedConfiguration,
          absl::StrCat(program.effect, " member ", Quote(program.member),
                       ", which is not checked"));
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate
