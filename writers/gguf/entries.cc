#include "writers/gguf/entries.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"
#include "parsers/gguf/encoder.h"
#include "parsers/gguf/gguf.h"
#include "parsers/gguf/types.h"
#include "tensorgate/text.h"
#include "writers/gguf/typed_text.h"

namespace tensorgate::gguf {
namespace {

// Names, versions and dates are text even where they look like numbers.
bool HoldsText(std::string_view key) {
  if (key.starts_with("tokenizer.chat_template")) return true;
  return key.starts_with("general.") && !key.starts_with("general.sampling.") &&
         !key.ends_with(".count");
}

// People write these as whole numbers too.
bool HoldsFloat(std::string_view key) {
  constexpr std::string_view kEndings[] = {
      "scale",     "attn_factor", "ext_factor", "softcapping", "epsilon",
      "alpha",     "_base_swa",   "beta_fast",  "beta_slow",   "multiplier",
      "clamp_kqv", "alibi_bias",  ".temp",      ".top_p",      ".min_p",
      "_tau",      "_eta",        "y_repeat",   "probability", "xtc_threshold"};
  return std::ranges::any_of(
      kEndings, [key](std::string_view end) { return key.ends_with(end); });
}

// Empty if nothing is known of the key.
absl::StatusOr<std::optional<GgufValueType>> KnownType(
    const MetadataEdit& edit, std::string_view text,
    std::span<const GgufEntry> stored) {
  if (!edit.type.empty()) return ParseValueType(edit.type);
  if (edit.key == "general.alignment") return GgufValueType{GgufType::kUint32};
  const GgufEntry* named = FindGgufEntry(stored, "general.architecture");
  if (const std::optional<GgufValueType> usual = UsualTypeOf(
          edit.key,
          named != nullptr ? named->value.AsString().value_or("") : "",
          absl::StripLeadingAsciiWhitespace(text).starts_with('[')))
    return usual;
  const GgufEntry* old = FindGgufEntry(stored, edit.key);
  if (old == nullptr) {
    if (HoldsText(edit.key)) return GgufValueType{GgufType::kString};
    return std::nullopt;
  }
  const std::optional<GgufType> element = old->value.element_type();
  if (element == GgufType::kArray)
    return absl::InvalidArgumentError("nested arrays cannot be set");
  return GgufValueType{element.value_or(old->value.type()),
                       element.has_value()};
}

GgufValueType GuessType(std::string_view key, std::string_view text,
                        std::vector<Finding>& warnings) {
  GgufValueType type = TypeThatLooksLike(text);
  if (type.type == GgufType::kString && !type.is_array) return type;
  if (type.type != GgufType::kString && type.type != GgufType::kBool &&
      HoldsFloat(key))
    type.type = GgufType::kFloat32;
  warnings.push_back(ToFinding(
      Fault(rules::kTypeGuessed,
            absl::StrCat("the new key ", Quote(key), " is written as ",
                         Name(type.type), type.is_array ? "[]" : ""))));
  return type;
}

}  // namespace

Entries::Entries(std::span<const GgufEntry> stored, std::endian order)
    : stored_(stored), order_(order) {
  entries_.reserve(stored.size());
  for (const GgufEntry& entry : stored)
    entries_.push_back({entry.key, &entry.value});
}

absl::Status Entries::Apply(const MetadataEdit& edit) {
  return edit.value ? Within(absl::StrCat("cannot set ", Quote(edit.key)),
                             Set(edit, *edit.value))
                    : Remove(edit.key);
}

absl::Status Entries::Remove(std::string_view pattern) {
  std::string_view start = pattern;
  const bool any_rest = absl::ConsumeSuffix(&start, "*");
  const size_t removed = std::erase_if(entries_, [&](const Entry& entry) {
    return any_rest ? entry.key.starts_with(start)
                    : BeforeNul(entry.key) == start;
  });
  if (removed > 0) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("cannot remove ", Quote(pattern),
                                          ": the source has no such key"));
}

absl::Status Entries::Set(const MetadataEdit& edit, std::string_view text) {
  if (edit.key.empty() || BeforeNul(edit.key) != edit.key || !IsUtf8(edit.key))
    return absl::InvalidArgumentError("a key is UTF-8 text, and not empty");
  if (!IsUtf8(text) || BeforeNul(text) != text)
    return absl::InvalidArgumentError("a value is UTF-8 text without a NUL");
  if (edit.key.starts_with("split."))
    return absl::InvalidArgumentError("it follows from the shard size");
  ASSIGN_OR_RETURN(const std::optional<GgufValueType> known,
                   KnownType(edit, text, stored_));
  const GgufValueType type =
      known ? *known : GuessType(edit.key, text, warnings_);
  ASSIGN_OR_RETURN(std::string encoded, EncodeText(text, type, order_));
  const auto old = std::ranges::find(
      entries_, edit.key, [](const Entry& e) { return BeforeNul(e.key); });
  Entry& entry = old != entries_.end() ? *old : entries_.emplace_back();
  entry = {edit.key, nullptr, std::move(encoded)};
  return absl::OkStatus();
}

void Entries::Append(std::string_view key, GgufType type, uint64_t bits) {
  Remove(key).IgnoreError();
  GgufEncoder value(order_);
  value.PutType(type);
  value.PutNumber(bits, FixedSize(type));
  entries_.push_back({key, nullptr, std::move(value).Take()});
}

std::string Entries::Encode(uint64_t tensor_count) const {
  GgufEncoder out(order_);
  out.PutHeader(tensor_count, entries_.size());
  for (const Entry& entry : entries_) {
    out.PutString(entry.key);
    entry.stored != nullptr ? out.PutValue(*entry.stored)
                            : out.PutEncoded(entry.encoded);
  }
  return std::move(out).Take();
}

}  // namespace tensorgate::gguf
