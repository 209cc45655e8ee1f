// The format lets any key have any type, but loaders such as llama.cpp expect
// one type for each key that they know. Given another, they refuse the file,
// crash or misread the value. The tables here hold the widely used keys.
#include "validators/gguf/known_keys.h"

#include <bit>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/rules/gguf.h"
#include "parsers/gguf/gguf.h"
#include "validators/gguf/report_key.h"

namespace tensorgate {
namespace {

using enum GgufType;

constexpr uint32_t Bit(GgufType type) { return 1U << static_cast<int>(type); }

// The types that a key may have, as a scalar and as an array's elements.
struct Expected {
  std::string_view name;
  uint32_t scalars = 0;
  uint32_t elements = 0;

  bool Accepts(const GgufValue& value) const {
    const auto element = value.element_type();
    return (element ? elements & Bit(*element) : scalars & Bit(value.type())) !=
           0;
  }
};

constexpr Expected kText{"string", Bit(kString)};
constexpr Expected kFlag{"bool", Bit(kBool)};
constexpr Expected kReal{"float32", Bit(kFloat32)};
constexpr Expected kId{"uint32", Bit(kUint32)};
// The specification says uint64, and llama.cpp writes uint32.
constexpr Expected kSize{"uint32 or uint64", Bit(kUint32) | Bit(kUint64)};
constexpr Expected kSizePerLayer{
    "uint32, uint64 or an array of 32-bit integers", kSize.scalars,
    Bit(kUint32) | Bit(kInt32)};
constexpr Expected kTexts{"array of string", 0, Bit(kString)};
constexpr Expected kReals{"array of float32", 0, Bit(kFloat32)};
constexpr Expected kKinds{"array of int32", 0, Bit(kInt32)};

struct KnownKey {
  std::string_view key;
  const Expected* expected;
};

constexpr std::string_view kTokens = "tokenizer.ggml.tokens";
constexpr std::string_view kScores = "tokenizer.ggml.scores";
constexpr std::string_view kTokenTypes = "tokenizer.ggml.token_type";

constexpr KnownKey kKeys[] = {
    {"general.architecture", &kText},
    {"general.author", &kText},
    {"general.basename", &kText},
    {"general.description", &kText},
    {"general.file_type", &kId},
    {"general.languages", &kTexts},
    {"general.license", &kText},
    {"general.name", &kText},
    {"general.quantization_version", &kId},
    {"general.size_label", &kText},
    {"general.tags", &kTexts},
    {"general.type", &kText},
    {"tokenizer.chat_template", &kText},
    {"tokenizer.chat_templates", &kTexts},
    {"tokenizer.ggml.add_bos_token", &kFlag},
    {"tokenizer.ggml.add_eos_token", &kFlag},
    {"tokenizer.ggml.add_sep_token", &kFlag},
    {"tokenizer.ggml.add_space_prefix", &kFlag},
    {"tokenizer.ggml.added_tokens", &kTexts},
    {"tokenizer.ggml.merges", &kTexts},
    {"tokenizer.ggml.model", &kText},
    {"tokenizer.ggml.pre", &kText},
    {"tokenizer.ggml.token_type_count", &kId},
    {"tokenizer.huggingface.json", &kText},
    {kScores, &kReals},
    {kTokenTypes, &kKinds},
    {kTokens, &kTexts},
};

// Each of these is prefixed with the value of general.architecture, as in
// "llama.block_count".
constexpr KnownKey kArchitectureKeys[] = {
    {".attention.head_count", &kSizePerLayer},
    {".attention.head_count_kv", &kSizePerLayer},
    {".attention.key_length", &kSize},
    {".attention.layer_norm_epsilon", &kReal},
    {".attention.layer_norm_rms_epsilon", &kReal},
    {".attention.value_length", &kSize},
    {".block_count", &kSize},
    {".context_length", &kSize},
    {".embedding_length", &kSize},
    {".expert_count", &kSize},
    {".feed_forward_length", &kSizePerLayer},
    {".rope.dimension_count", &kSize},
    {".rope.freq_base", &kReal},
    {".rope.scaling.factor", &kReal},
    {".rope.scaling.type", &kText},
    {".vocab_size", &kSize},
};

bool IsSpecialTokenId(std::string_view key) {
  return key.starts_with("tokenizer.ggml.") && key.ends_with("_token_id");
}

const Expected* Find(std::span<const KnownKey> table, std::string_view key) {
  for (const KnownKey& known : table) {
    if (known.key == key) return known.expected;
  }
  return nullptr;
}

const Expected* ExpectedOf(std::string_view key,
                           std::string_view architecture) {
  if (IsSpecialTokenId(key)) return &kId;
  if (const Expected* expected = Find(kKeys, key)) return expected;
  return absl::ConsumePrefix(&key, architecture) ? Find(kArchitectureKeys, key)
                                                 : nullptr;
}

// Loaders use a special token's id as an index into the vocabulary, and have
// read out of bounds with it.
void CheckTokenId(const GgufEntry& entry, uint64_t tokens, Findings& findings) {
  const absl::StatusOr<uint64_t> id = entry.value.AsInteger<uint64_t>();
  // CheckKnownKeyTypes() reports a value that is not an integer.
  if (!id.ok() && !absl::IsOutOfRange(id.status())) return;
  if (id.ok() && *id < tokens) return;
  ReportKey(
      rules::kGgufTokenId, entry,
      absl::StrCat("is ", id.ok() ? absl::StrCat(*id) : "negative",
                   ", outside the vocabulary of ", Count(tokens, "token")),
      findings);
}

}  // namespace

void CheckKnownKeyTypes(std::span<const GgufEntry> metadata,
                        Findings& findings) {
  const GgufEntry* named = FindGgufEntry(metadata, "general.architecture");
  const std::string_view architecture =
      named != nullptr ? BeforeNul(named->value.AsString().value_or("")) : "";
  for (const GgufEntry& entry : metadata) {
    const Expected* expected = ExpectedOf(BeforeNul(entry.key), architecture);
    if (expected != nullptr && !expected->Accepts(entry.value))
      ReportKeyType(rules::kGgufKeyType, entry, expected->name, findings);
  }
}

std::optional<GgufValueType> UsualTypeOf(std::string_view key,
                                         std::string_view architecture,
                                         bool prefer_array) {
  const Expected* expected = ExpectedOf(key, architecture);
  if (expected == nullptr) return std::nullopt;
  const bool is_array =
      expected->scalars == 0 || (prefer_array && expected->elements != 0);
  const uint32_t types = is_array ? expected->elements : expected->scalars;
  return GgufValueType{static_cast<GgufType>(std::countr_zero(types)),
                       is_array};
}

void CheckVocabulary(std::span<const GgufEntry> metadata, Findings& findings) {
  const GgufEntry* vocabulary = FindGgufEntry(metadata, kTokens);
  if (vocabulary == nullptr || vocabulary->value.type() != kArray) return;
  const uint64_t tokens = vocabulary->value.size();
  for (const GgufEntry& entry : metadata) {
    const std::string_view key = BeforeNul(entry.key);
    if (IsSpecialTokenId(key)) CheckTokenId(entry, tokens, findings);
    // Loaders walk these arrays in step with the tokens, and have read past the
    // end of a shorter one.
    if ((key == kScores || key == kTokenTypes) &&
        entry.value.type() == kArray && entry.value.size() != tokens) {
      ReportKey(
          rules::kGgufTokenArrays, entry,
          absl::StrCat("has length ", entry.value.size(),
                       ", but the vocabulary has ", Count(tokens, "token")),
          findings);
    }
  }
}

}  // namespace tensorgate
