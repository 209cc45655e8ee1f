// Checks that the parts of a split GGUF model belong together.
//
// Each part is a whole GGUF file named PREFIX-00001-of-00003.gguf (ggml's
// docs/gguf.md, "GGUF Naming Convention"), with three more keys:
//
//   split.no              uint16   its index, from 0, where names count from 1
//   split.count           uint16   the number of parts
//   split.tensors.count   int32    the number of tensors in all parts
//
// llama.cpp takes the count from the keys, and derives the other parts' names
// from the first one's. If names and keys disagreed, it could load other files
// than we checked.
#include "validators/gguf/split.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/gguf.h"
#include "base/slice.h"
#include "validators/gguf/report_key.h"

namespace tensorgate {
namespace {

struct SplitKey {
  bool usable = true;
  std::optional<uint64_t> value;
};

SplitKey ReadKey(const GgufFile& file, std::string_view key, GgufType type,
                 Findings& findings) {
  const GgufEntry* entry = FindGgufEntry(file.metadata, key);
  if (entry == nullptr) return {};
  if (entry->value.type() != type) {
    ReportKeyType(rules::kGgufSplit, *entry, Name(type), findings);
    return {.usable = false};
  }
  const absl::StatusOr<uint64_t> value = entry->value.AsInteger<uint64_t>();
  if (value.ok()) return {.value = *value};
  ReportKey(rules::kGgufSplit, *entry, "is negative", findings);
  return {.usable = false};
}

struct PartName {
  std::string_view prefix;
  uint64_t index = 0;
  uint64_t count = 0;
};

std::optional<PartName> ParsePartName(std::string_view name) {
  constexpr size_t kSuffix = std::string_view("-00001-of-00002.gguf").size();
  if (name.size() < kSuffix) return std::nullopt;
  PartName part{.prefix = DropSuffix(name, kSuffix)};
  const std::string_view suffix = Suffix(name, kSuffix);
  uint64_t number = 0;
  if (!absl::SimpleAtoi(Slice(suffix, 1, 5).value_or(""), &number) ||
      !absl::SimpleAtoi(Slice(suffix, 10, 5).value_or(""), &part.count) ||
      number == 0) {
    return std::nullopt;
  }
  part.index = number - 1;
  // Formatting the name again checks the separators, and refuses the signs and
  // spaces that SimpleAtoi() accepts.
  if (GgufPartName(part.prefix, part.index, part.count) != name)
    return std::nullopt;
  return part;
}

std::string PartText(uint64_t index, uint64_t count) {
  return absl::StrCat("part ", index + 1, " of ", count);
}

void ReportWrongPart(uint64_t index, uint64_t count, const GgufSplit& found,
                     Findings& findings) {
  findings.Add(rules::kGgufSplit,
               absl::StrCat("the file is named as ", PartText(index, count),
                            ", but split.no and split.count make it ",
                            PartText(found.index, found.count)));
}

}  // namespace

std::optional<GgufSplit> CheckGgufSplitKeys(const GgufFile& file,
                                            Findings& findings) {
  const SplitKey index = ReadKey(file, "split.no", GgufType::kUint16, findings);
  const SplitKey count =
      ReadKey(file, "split.count", GgufType::kUint16, findings);
  const SplitKey total =
      ReadKey(file, "split.tensors.count", GgufType::kInt32, findings);
  if (!index.usable || !count.usable || !total.usable) return std::nullopt;
  // Merging a set keeps the keys, with a count of zero.
  if (count.value.value_or(0) <= 1)
    return GgufSplit{.tensor_count = file.tensors.size()};
  if (!index.value || !total.value) {
    findings.Add(rules::kGgufSplit,
                 absl::StrCat("split.count is ", *count.value, ", but ",
                              index.value ? "split.tensors.count" : "split.no",
                              " is missing"));
    return std::nullopt;
  }
  if (*index.value >= *count.value) {
    findings.Add(rules::kGgufSplit,
                 absl::StrCat("split.no is ", *index.value,
                              "; expected less than split.count, which is ",
                              *count.value));
    return std::nullopt;
  }
  return GgufSplit{*index.value, *count.value, *total.value};
}

std::optional<std::string_view> CheckGgufPartName(std::string_view file_name,
                                                  const GgufSplit& split,
                                                  Findings& findings) {
  const std::optional<PartName> named = ParsePartName(file_name);
  if (split.count == 1) {
    if (named && named->count > 1) {
      findings.Add(rules::kGgufSplitName,
                   absl::StrCat("the file is named as ",
                                PartText(named->index, named->count),
                                ", but is not split"));
    }
    return std::nullopt;
  }
  if (!named) {
    findings.Add(
        rules::kMissingFile,
        absl::StrCat("the file is ", PartText(split.index, split.count),
                     " of a split set, whose other parts are missing: they can "
                     "be found only if its name ends in ",
                     Quote(GgufPartName("", split.index, split.count))));
    return std::nullopt;
  }
  if (named->index == split.index && named->count == split.count)
    return named->prefix;
  ReportWrongPart(named->index, named->count, split, findings);
  return std::nullopt;
}

std::string GgufPartName(std::string_view prefix, uint64_t index,
                         uint64_t count) {
  return absl::StrCat(prefix, "-", absl::Dec(index + 1, absl::kZeroPad5),
                      "-of-", absl::Dec(count, absl::kZeroPad5), ".gguf");
}

void CheckGgufSibling(const GgufSplit& expected, const GgufSplit& found,
                      Findings& findings) {
  if (found.index != expected.index || found.count != expected.count) {
    ReportWrongPart(expected.index, expected.count, found, findings);
  } else if (found.tensor_count != expected.tensor_count) {
    findings.Add(
        rules::kGgufSplit,
        absl::StrCat("split.tensors.count is ", found.tensor_count, ", but ",
                     expected.tensor_count, " in another part"));
  }
}

void CheckGgufTensorTotal(const GgufSplit& split, uint64_t found,
                          Findings& findings) {
  if (found == split.tensor_count) return;
  findings.Add(rules::kGgufSplit,
               absl::StrCat("split.tensors.count is ", split.tensor_count,
                            ", but the parts hold ", Count(found, "tensor")));
}

}  // namespace tensorgate
