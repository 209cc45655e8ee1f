#include "loaders/keras/formats.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "loaders/archive.h"
#include "loaders/magics.h"
#include "loaders/members.h"

namespace tensorgate {
namespace {

Match MatchKerasZip(const Probe& /*probe*/, Container* members) {
  bool has_configuration = false;
  bool has_weights = false;
  for (size_t index = 0; members != nullptr && index < members->size();
       ++index) {
    const std::string path = members->PathOf(index);
    has_configuration |= path == "config.json";
    has_weights |= path.starts_with("model.weights.");
  }
  return has_configuration && has_weights ? Match::kYes : Match::kNo;
}

absl::Status RefuseZip(LoadContext& context, const Input& input,
                       Container& members) {
  context.Fail(Fault(rules::kUnknownArchive,
                     "a Keras archive, whose configuration can name code to "
                     "run; that and its weights are not checked"));
  for (size_t index = 0; index < members.size(); ++index)
    ScanMember(context.scan(), input, members, index);
  if (context.mode().verify_payloads) members.VerifyRest(input.file->threads());
  return absl::OkStatus();
}

}  // namespace

constexpr Format kKerasFormat = {.name = "zip",
                                 .extensions = ".keras",
                                 .container = &kZipFormat,
                                 .match_members = MatchKerasZip,
                                 .load_members = RefuseZip};

}  // namespace tensorgate
