// Judges TensorFlow's operators by name.
//
// A graph is a program, and the runtime has operators that read and write
// files, open connections and call Python. The list of those that only compute
// is generated from the registry. A name on no list is refused too, since it
// runs whatever code the host has registered for it.
#include "validators/tensorflow/operators.h"

#include <algorithm>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/tensorflow.h"
#include "parsers/tensorflow/schema.h"
#include "tensorgate/text.h"
#include "validators/name_list.h"

namespace tensorgate {
namespace tensorflow {
namespace {

#include "validators/tensorflow/operator_names.inc"

// Any other stream is "file://" and a path, to which PrintV2 appends.
bool IsConsole(std::string_view stream) {
  constexpr std::string_view kStreams[] = {"stdout", "stderr", "log(info)",
                                           "log(warning)", "log(error)"};
  return std::ranges::count(kStreams, stream) > 0;
}

// Any other source is the path of a file of descriptors.
bool IsBuiltInOrInline(std::string_view source) {
  return source.empty() || source == "local://" ||
         source.starts_with("bytes://");
}

bool IsEmpty(std::string_view path) { return path.empty(); }

// An operator that opens a file only if one attribute tells it to. The
// attribute's default names none.
struct FileAttribute {
  std::string_view op;
  std::string_view key;
  bool (*names_no_file)(std::string_view value);
};
constexpr FileAttribute kFileAttributes[] = {
    {"PrintV2", "output_stream", IsConsole},
    {"DecodeProtoV2", "descriptor_source", IsBuiltInOrInline},
    {"EncodeProto", "descriptor_source", IsBuiltInOrInline},
    {"FixedUnigramCandidateSampler", "vocab_file", IsEmpty},
};

}  // namespace

bool IsRegistered(std::string_view name) {
  return IsListed<kComputingOperators>(name) || IsListed<kOtherOperators>(name);
}

void RefuseUnlessAdmitted(std::string_view name, std::string_view why,
                          Place place, const ScanContext& scan) {
  tensorgate::RefuseUnlessAdmitted(
      rules::kTensorFlowOperator,
      {"operator", absl::StrCat("tf.raw_ops.", name), place, why}, scan);
}

void CheckOperatorOf(const Field& node, Place place, const ScanContext& scan) {
  const std::string_view op = node.Text(NodeDef::kOp);
  const auto* row = std::ranges::find(kFileAttributes, op, &FileAttribute::op);
  if (row == std::end(kFileAttributes))
    return CheckTensorFlowOperator(op, place, scan);
  const Field* value = Attribute(node, row->key);
  if (value == nullptr) return;
  // In a function, an attribute can stand for one that the caller gives.
  const Field* text = value->Find(AttrValue::kText);
  if (text != nullptr && row->names_no_file(text->text())) return;
  RefuseUnlessAdmitted(
      op,
      absl::StrCat("may open a file: its ", row->key, " is ",
                   text != nullptr ? Quote(text->text()) : "not fixed text"),
      place, scan);
}

// Protobuf keeps the last entry of a key, and code that walks the entries may
// take the first. Python's upb takes an entry with an unknown field for no
// entry at all, while C++ keeps it.
void CheckMap(const Field& message, uint32_t number, uint64_t base,
              Findings& findings) {
  absl::InlinedVector<std::pair<std::string_view, uint64_t>, 16> keys;
  for (const Field& entry : message.All(number)) {
    keys.emplace_back(entry.Text(MapEntry::kKey), base + entry.offset);
    if (!entry.has_unknown_fields) continue;
    findings.Add(rules::kTensorFlowGraph,
                 absl::StrCat("the entry ", Quote(keys.back().first), " of ",
                              entry.spec->name, " has an unknown field"),
                 {keys.back().second});
  }
  std::ranges::sort(keys);
  for (size_t i = 1; i < keys.size(); ++i) {
    if (keys[i].first != keys[i - 1].first) continue;
    findings.Add(rules::kDuplicateName,
                 absl::StrCat(message.Find(number)->spec->name, " has the key ",
                              Quote(keys[i].first), " twice"),
                 {keys[i].second});
  }
}

}  // namespace tensorflow

void CheckTensorFlowOperator(std::string_view name, Place place,
                             const ScanContext& scan) {
  if (IsListed<tensorflow::kComputingOperators>(name)) return;
  tensorflow::RefuseUnlessAdmitted(
      name,
      tensorflow::IsRegistered(name)
          ? "can reach beyond the graph, and is not on the allow-list"
          : "is not one of TensorFlow's own, and is not on the allow-list",
      place, scan);
}

void CheckNodeDef(ByteSpan node_def, uint64_t offset, const ScanContext& scan) {
  using namespace tensorflow;  // NOLINT(google-build-using-namespace)
  const Budget::Loan loan(scan.budget);
  protobuf::ParsedMessage parsed;
  const absl::Status status =
      protobuf::Parse(node_def, kNodeRoot, scan.budget, parsed);
  if (!status.ok()) {
    Finding finding = ToFinding(Within("a NodeDef", status));
    finding.offset = offset + finding.offset.value_or(0);
    return scan.findings.Add(std::move(finding));
  }
  const Field& node = *parsed.root;
  CheckOperatorOf(node, {offset}, scan);
  CheckMap(node, NodeDef::kAttributes, offset, scan.findings);
  for (const Field& entry : node.All(NodeDef::kAttributes)) {
    ForEachFunctionIn(Child(entry, MapEntry::kValue), [&](const Field& callee) {
      CheckTensorFlowOperator(callee.Text(NameAttrList::kName), {offset}, scan);
    });
  }
}

}  // namespace tensorgate
