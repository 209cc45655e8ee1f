// Checks a GGUF file's header and metadata against the specification (ggml's
// docs/gguf.md) and against gguf_init_from_reader() in its src/gguf.cpp.
//
// What a loader could misread is an error. What is consistent, but refused by
// stock ggml, gets the warning `ggml-limit`, since other readers may load it.
#include "validators/gguf/metadata.h"

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/gguf.h"
#include "base/utf8.h"
#include "kernels/bulk_utf8.h"
#include "tensorgate/text.h"
#include "validators/gguf/chat_template.h"
#include "validators/gguf/known_keys.h"
#include "validators/gguf/report_key.h"

namespace tensorgate {
namespace {

void CheckHeader(const GgufHeader& header, Findings& findings) {
  if (header.version == 1)
    findings.Add(rules::kGgmlLimit, "ggml no longer reads GGUF version 1", {4});
  if (header.big_endian) {
    findings.Add(
        rules::kGgmlLimit,
        "the file is big-endian, which ggml reads only on a big-endian machine",
        {4});
  }
}

// ggml looks keys up as C strings, so two that agree up to a NUL are one key to
// it. It could then use another value than the one that we checked.
absl::Status CheckUniqueKeys(const GgufFile& file, Budget& budget,
                             Findings& findings) {
  const uint64_t memory = file.metadata.size() * 3 * sizeof(std::string_view);
  RETURN_IF_ERROR(budget.Charge(memory, "memory for metadata keys"));
  absl::flat_hash_set<std::string_view> seen;
  seen.reserve(file.metadata.size());
  for (const GgufEntry& entry : file.metadata) {
    if (!seen.insert(BeforeNul(entry.key)).second)
      ReportKey(rules::kDuplicateName, entry, "is a duplicate", findings);
  }
  budget.Refund(memory);
  return absl::OkStatus();
}

// ggml refuses an empty key and cuts one at a NUL. The gguf Python package
// needs UTF-8.
void CheckKey(const GgufEntry& entry, Findings& findings) {
  if (entry.key.empty())
    ReportKey(rules::kGgmlLimit, entry, "is empty, which ggml refuses",
              findings);
  if (!IsUtf8(entry.key))
    ReportKey(rules::kGgufText, entry, "is not UTF-8", findings);
  if (BeforeNul(entry.key) != entry.key)
    ReportKey(rules::kGgufText, entry, "has a NUL byte", findings);
}

// The specification allows only 0 and 1 as a bool, and a C++ loader that copies
// another byte into one has undefined behaviour. C loaders cut a string at a
// NUL.
void CheckScalar(const GgufEntry& entry, Findings& findings) {
  if (entry.value.type() == GgufType::kBool && !entry.value.AsBool().ok()) {
    ReportKey(rules::kGgufBool, entry, "holds a bool that is neither 0 nor 1",
              findings);
  }
  if (entry.value.type() != GgufType::kString) return;
  const std::string_view text = *entry.value.AsString();
  if (!IsUtf8(text))
    ReportKey(rules::kGgufText, entry, "holds a string that is not UTF-8",
              findings);
  if (BeforeNul(text) != text)
    ReportKey(rules::kGgufText, entry, "holds a string with a NUL byte",
              findings);
}

uint64_t CountNotUtf8(const GgufArrays& arrays, const GgufArray& array) {
  uint64_t count = 0;
  for (const GgufStringRun& run : arrays.RunsOf(array)) {
    if (run.ascii_lengths && IsUtf8InBulk(AsText(run.bytes))) continue;
    arrays.ForEachString(
        run, [&](std::string_view text) { count += IsUtf8(text) ? 0 : 1; });
  }
  return count;
}

// A NUL is not reported here: byte-level vocabularies have a token for it.
void CheckArrays(const GgufArrays& arrays, const GgufEntry& entry,
                 Findings& findings) {
  uint64_t not_utf8 = 0;
  bool bad_bool = false;
  for (const GgufArray& array : arrays.Within(entry.value)) {
    not_utf8 += CountNotUtf8(arrays, array);
    bad_bool |=
        array.element_type == GgufType::kBool &&
        std::ranges::any_of(array.bytes, [](uint8_t byte) { return byte > 1; });
  }
  if (bad_bool)
    ReportKey(rules::kGgufBool, entry, "holds a bool that is neither 0 nor 1",
              findings);
  if (not_utf8 > 0) {
    ReportKey(rules::kGgufText, entry,
              absl::StrCat("holds bytes that are not UTF-8, in ",
                           Count(not_utf8, "string")),
              findings);
  }
  if (entry.value.element_type() == GgufType::kArray) {
    ReportKey(rules::kGgmlLimit, entry,
              "holds nested arrays, which ggml refuses", findings);
  }
}

}  // namespace

absl::Status CheckGgufMetadata(const GgufFile& file, Budget& budget,
                               Findings& findings) {
  CheckHeader(file.header, findings);

  for (const GgufEntry& entry : file.metadata) {
    CheckKey(entry, findings);
    CheckScalar(entry, findings);
    CheckArrays(*file.arrays, entry, findings);
    CheckChatTemplates(*file.arrays, entry, findings);
  }
  CheckKnownKeyTypes(file.metadata, findings);
  CheckVocabulary(file.metadata, findings);
  return CheckUniqueKeys(file, budget, findings);
}

// Loaders divide by the alignment, and find the tensor data with it. ggml
// accepts only a uint32 that is a power of two.
std::optional<uint64_t> CheckGgufAlignment(const GgufFile& file,
                                           Findings& findings) {
  constexpr uint64_t kLargest = 1 << 30;
  const GgufEntry* entry = FindGgufEntry(file.metadata, "general.alignment");
  if (entry == nullptr) return GgufHeader().alignment;
  if (entry->value.type() != GgufType::kUint32) {
    ReportKeyType(rules::kGgufAlignment, *entry, "uint32", findings);
    return std::nullopt;
  }
  const uint64_t alignment = *entry->value.AsInteger<uint64_t>();
  if (std::has_single_bit(alignment) && alignment <= kLargest) return alignment;
  ReportKey(rules::kGgufAlignment, *entry,
            absl::StrCat("is ", alignment, "; expected a power of two up to ",
                         kLargest),
            findings);
  return std::nullopt;
}

}  // namespace tensorgate
