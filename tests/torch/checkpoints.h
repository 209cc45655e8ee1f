// Builds checkpoints around hand-written pickles, and sums up what they give.
#ifndef TENSORGATE_TESTS_TORCH_CHECKPOINTS_H_
#define TENSORGATE_TESTS_TORCH_CHECKPOINTS_H_

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/archive/zip_builder.h"
#include "tests/pickle/opcodes.h"
#include "tests/support/support.h"

namespace tensorgate::opcodes {

using test::CheckString;
using test::Must;
using test::OpenString;
using test::Pack;
using test::ZipEntry;

inline std::string Floats() { return Pack<float>({0, 1, 2, 3, 4, 5}); }
inline std::string Getcwd() { return Pickle(Call("os.getcwd")); }

// One element of storage "0", which holds Floats(): its value is `index`.
inline std::string Element(int64_t index) {
  return View(Storage("0", 6), index, {1}, {1});
}

// A ZIP checkpoint of `value` with storage "0" and the `more` members.
inline std::string Zip(const std::string& value,
                       std::vector<ZipEntry> more = {}) {
  std::vector<ZipEntry> entries = {{"data.pkl", Pickle(value)},
                                   {"byteorder", "little"},
                                   {"data/0", Floats()}};
  for (ZipEntry& entry : more) {
    const auto same = std::ranges::find(entries, entry.name, &ZipEntry::name);
    (same == entries.end() ? entries.emplace_back() : *same) = std::move(entry);
  }
  for (ZipEntry& entry : entries) entry.name.insert(0, "m/");
  return test::BuildZip(entries).bytes;
}

inline std::string LegacyStorage(std::string_view key, int64_t elements,
                                 const std::string& view = kNone) {
  return Persistent(Tuple({Text("storage"), Global("torch.FloatStorage"),
                           Text(key), Text("cuda:0"), Int(elements), view}));
}

inline std::string LegacyHeader(int64_t version = 1001) {
  return Pickle("\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") +
         Pickle(Int(version)) + Pickle(Dict({}));
}

inline std::string Legacy(const std::string& value,
                          const Values& keys = {Text("0")},
                          const std::string& data = Raw<int64_t>(6) +
                                                    Floats()) {
  return LegacyHeader() + Pickle(value) + Pickle(List(keys)) + data;
}

inline std::string Seed(std::string_view path) {
  return test::ReadFile(absl::StrCat("corpus/", path));
}

// "name=1,2 other=3": each tensor's values, or the rule that its read fails
// under.
inline std::string Listing(const absl::StatusOr<Model>& model) {
  if (!model.ok()) return test::RuleId(model.status());
  return absl::StrJoin(
      model->tensors(), " ", [](std::string* out, const Tensor& tensor) {
        const absl::StatusOr<Buffer> values = tensor.ReadAs(DType::kF32);
        absl::StrAppend(out, tensor.name(), "=",
                        values.ok() ? absl::StrJoin(values->as<float>(), ",")
                                    : test::RuleId(values.status()));
      });
}
inline std::string Listing(const std::string& file,
                           const OpenOptions& options = {}) {
  return Listing(OpenString(file, options));
}

// "verdict: rule rule".
inline std::string Outcome(const std::string& file,
                           const OpenOptions& options = {}) {
  const FileReport report = CheckString(file, options);
  const std::vector<std::string> ids = test::RuleIds(report);
  return absl::StrCat(Name(report.verdict), ids.empty() ? "" : ": ",
                      absl::StrJoin(std::set(ids.begin(), ids.end()), " "));
}

inline std::string Said(const std::string& file) {
  return absl::StrJoin(CheckString(file).findings, "\n",
                       [](std::string* out, const Finding& finding) {
                         *out += Describe(finding);
                       });
}

}  // namespace tensorgate::opcodes

#endif  // TENSORGATE_TESTS_TORCH_CHECKPOINTS_H_
