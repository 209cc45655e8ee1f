#include "loaders/hdf5/programs.h"

#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/slice.h"
#include "base/source.h"
#include "objects/trial.h"
#include "tensorgate/text.h"
#include "validators/keras/configuration.h"

namespace tensorgate::hdf5 {
namespace {

// Keras builds the objects that these two name. Its other attributes name only
// paths in the file, and those lead nowhere that the links do not.
bool IsKerasConfiguration(std::string_view name) {
  return name == "model_config" || name == "training_config";
}

// PyTables, and so pandas.read_hdf, unpickles any string that ends like a
// pickle.
void CheckAsPickle(std::string_view text, const Attribute& attribute,
                   const ScanContext& scan) {
  if (!text.ends_with('.')) return;
  const std::string_view name = attribute.name;
  // It first gives this module a longer name, even within a counted string,
  // whose last bytes then become opcodes.
  if (name == "FILTERS" && absl::StrContains(text, "tables.Leaf\n")) {
    scan.findings.Add(NotRead("a FILTERS attribute that PyTables rewrites",
                              attribute.declared_at));
  }
  const Budget::Loan loan(scan.budget);
  const MemorySource source(AsBytes(text));
  Region region = scan.Whole(source);
  region.origin = {
      absl::StrCat("attribute ", Quote(name), ", which PyTables unpickles"),
      /*has_file_offsets=*/false};
  scan.findings.Add(objects::TryAsPickle(scan, region).status());
}

}  // namespace

void CheckPrograms(const Object& object, std::string_view path,
                   const ScanContext& scan) {
  for (const Attribute& attribute : object.attributes) {
    const std::optional<std::string_view> text = attribute.text();
    if (text) {
      // It takes a string of fixed length with any NULs within it.
      const std::string_view stored = AsText(attribute.data);
      CheckAsPickle(attribute.type.kind == Datatype::Kind::kFixedString
                        ? Prefix(stored, stored.find_last_not_of('\0') + 1)
                        : *text,
                    attribute, scan);
    }
    if (!path.empty() || !IsKerasConfiguration(attribute.name)) continue;
    if (text) {
      CheckKerasConfiguration(AsBytes(*text),
                              absl::StrCat("the attribute ", attribute.name),
                              std::nullopt, scan);
    } else {
      scan.findings.Add(
          NotRead(absl::StrCat("a ", attribute.name, " that is not one string"),
                  attribute.declared_at));
    }
  }
}

}  // namespace tensorgate::hdf5
