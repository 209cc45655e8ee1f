// Checks the JSON files that transformers, diffusers, peft and
// sentence-transformers read from a model's folder. A string in one of them can
// make a loader do four things, each of which has its test here:
//
//   import code          NamesCode(), VisitKey()     remote-code
//   open a file          IsPath()                    unsafe-path
//   load another model   NamesModel(), LoadsPrior()  base-model
//   render a template    VisitTemplate()             unsafe-template
//
// Strings are judged one at a time, by the file's name and the keys around
// them. docs/checking.md lists the keys.
#include "validators/configuration.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/one_of.h"
#include "base/opened_file.h"
#include "base/rules/folder.h"
#include "base/slice.h"
#include "parsers/json/string_search.h"
#include "tensorgate/text.h"
#include "validators/chat_template.h"
#include "validators/containment.h"
#include "validators/pickle/danger.h"
#include "validators/tokenizer_arguments.h"

namespace tensorgate {
namespace {

std::string_view PackageOf(std::string_view module) {
  return Before(module, '.');
}

// sentence-transformers calls any name under "torch." to make an activation.
bool IsTorchLayer(std::string_view name) {
  const std::string_view module = Prefix(name, name.rfind('.'));
  return IsOneOf(
      module, {"torch.nn", "torch.nn.functional", "torch.nn.modules.activation",
               "torch.nn.modules.linear"});
}

// AutoPipeline turns these decoders into their combined pipelines.
bool LoadsPrior(std::string_view pipeline) {
  return pipeline.ends_with("CombinedPipeline") ||
         IsOneOf(pipeline,
                 {"KandinskyPipeline", "KandinskyImg2ImgPipeline",
                  "KandinskyInpaintPipeline", "KandinskyV22Pipeline",
                  "KandinskyV22Img2ImgPipeline", "KandinskyV22InpaintPipeline",
                  "WuerstchenDecoderPipeline", "StableCascadeDecoderPipeline"});
}

bool HoldsSettings(std::string_view lower_name) {
  const auto has = [lower_name](std::string_view word) {
    return absl::StrContains(lower_name, word);
  };
  return lower_name.ends_with(".json") &&
         (has("config") || has("chat_template") || has("special_tokens_map") ||
          has("model_index") || lower_name == "modules.json");
}

// clang-format off
constexpr std::string_view kJsonNames[] = {
    // The models and processors of transformers.
    "config.json", "generation_config.json", "preprocessor_config.json",
    "processor_config.json", "video_preprocessor_config.json",
    "audio_tokenizer_config.json", "chat_template.json",
    "speaker_embeddings_path.json",
    // Its tokenizers.
    "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json",
    "added_tokens.json", "vocab.json", "tekken.json", "normalizer.json",
    "entity_vocab.json", "target_vocab.json", "vocab-src.json",
    "vocab-tgt.json", "emoji.json", "byte_maps.json", "word_shape.json",
    "word_pronunciation.json",
    // peft and diffusers.
    "adapter_config.json", "model_index.json", "modular_model_index.json",
    "scheduler_config.json", "guider_config.json", "modular_config.json",
    // sentence-transformers.
    "modules.json", "config_sentence_transformers.json", "router_config.json",
    "wordembedding_config.json", "whitespacetokenizer_config.json",
    "phrasetokenizer_config.json", "cnn_config.json", "lstm_config.json",
    "idf.json"};
// clang-format on

// Whether `name` is `prefix`, some of `letters`, and `suffix`.
bool HasForm(std::string_view name, std::string_view prefix,
             std::string_view letters, std::string_view suffix) {
  return absl::ConsumePrefix(&name, prefix) &&
         absl::ConsumeSuffix(&name, suffix) &&
         name.find_first_not_of(letters) == std::string_view::npos;
}

// Whether the value of the key at `offset` is anything but false or null.
bool IsSwitchedOn(ByteSpan json, uint64_t offset) {
  Cursor in(DropPrefix(json, offset));
  in.TakeWhile([](uint8_t c) { return c != ':'; });
  in.Consume(':');
  in.TakeWhile(absl::ascii_isspace);
  return !in.Consume("false") && !in.Consume("null");
}

class ConfigurationCheck {
 public:
  ConfigurationCheck(std::string_view lower_name, ByteSpan json,
                     Findings& findings)
      : name_(lower_name), json_(json), findings_(findings) {}

  void Visit(const JsonString& string) {
    CheckTokenizerArgument(name_, string, findings_);
    if (IsPath(string)) Contain(string);
    if (string.is_key) return VisitKey(string);
    if (IsUnder(string, "chat_template")) VisitTemplate(string);
    if (NamesModel(string)) VisitBase(string);
    if (NamesPipelineClass(string) && LoadsPrior(string.text)) {
      findings_.Add(
          rules::kBaseModel,
          absl::StrCat(Quote(string.text),
                       " may also load the prior that README.md names, "
                       "which was not checked"),
          {string.offset});
    }
    if (NamesCode(string)) {
      findings_.Add(
          rules::kRemoteCode,
          absl::StrCat(Quote(string.last_key), " names the code ",
                       Quote(string.text), ", which a loader may import"),
          {string.offset});
    }
  }

 private:
  static bool IsUnder(const JsonString& string, std::string_view key) {
    return string.outer_key == key || string.last_key == key;
  }

  void VisitKey(const JsonString& key) {
    // sentence-transformers passes these arguments on to transformers.
    if (key.text == "trust_remote_code" && name_.starts_with("sentence_") &&
        IsSwitchedOn(json_, key.offset)) {
      findings_.Add(rules::kRemoteCode,
                    "the file sets \"trust_remote_code\", which is for its "
                    "user to decide",
                    {key.offset});
    }
    if (!IsOneOf(key.text, {"auto_map", "custom_pipelines"})) return;
    findings_.Add(
        rules::kRemoteCode,
        absl::StrCat(
            Quote(key.text),
            " names remote code, which trust_remote_code=True would run"),
        {key.offset});
  }

  // One template, a map of them, or a list of {"name": ..., "template": ...}.
  void VisitTemplate(const JsonString& string) {
    constexpr std::string_view kHolder = "key \"chat_template\"";
    if (string.last_key != "name")
      NoteChatTemplate(string.text, kHolder, {string.offset}, findings_);
    LintChatTemplate(string.text, kHolder, {string.offset}, findings_);
  }

  // Whether a loader joins the string to the model's folder and opens the
  // result. Keys count too: Python iterates over a map's keys where it expects
  // a list.
  bool IsPath(const JsonString& string) const {
    return IsOneOf(string.outer_key,
                   {"fast_tokenizer_files", "configuration_files",
                    "transformers_weights"}) ||
           (name_ == "modules.json" && string.outer_key == "path") ||
           (string.is_value && string.last_key == "gguf_file") ||
           // diffusers tries the name of a class's library as a Python file.
           NamesPipelineClass(string);
  }

  // model_index.json maps each component to [library, class]. Keys that start
  // with "_" are settings, of which only _class_name names a class.
  bool NamesPipelineClass(const JsonString& string) const {
    return name_ == "model_index.json" && !string.is_key &&
           (string.outer_key == "_class_name" ||
            !string.outer_key.starts_with('_'));
  }

  // modular_model_index.json maps each to [library, class, {...}], and repeats
  // the pair as "type_hint".
  bool NamesModularClass(const JsonString& string) const {
    return name_ == "modular_model_index.json" &&
           !string.outer_key.starts_with('_') &&
           IsOneOf(string.last_key, {string.outer_key, "type_hint"});
  }

  void Contain(const JsonString& path) {
    const absl::Status contained = CheckRelativePath(path.text);
    if (contained.ok()) return;
    findings_.Add(
        At(Within(absl::StrCat("key ", Quote(path.outer_key)), contained),
           {path.offset}));
  }

  bool NamesModel(const JsonString& string) const {
    return IsOneOf(string.outer_key,
                   {"base_model_name_or_path", "tokenizer_name_or_path",
                    "prompt_tuning_init_state_dict_path"}) ||
           string.last_key == "audio_tokenizer_name_or_path" ||
           (name_.ends_with("processor_config.json") &&
            IsOneOf(string.last_key, {"repo_path", "class_info_file"})) ||
           // A backbone without a slash is one of timm's architectures.
           (string.last_key == "backbone" &&
            absl::StrContains(string.text, '/')) ||
           (name_ == "adapter_config.json" && string.outer_key == "adapters") ||
           (name_ == "modular_model_index.json" &&
            IsOneOf(string.last_key,
                    {"pretrained_model_name_or_path", "repo"}));
  }

  // peft saves the name or the absolute path that the base model was loaded by,
  // so those only get a warning. A relative path with ".." points at the user's
  // other folders, and is unsafe.
  void VisitBase(const JsonString& base) {
    if (base.text.empty()) return;
    if (absl::StrContains(absl::StrCat("/", base.text, "/"), "/../") &&
        !base.text.starts_with('/'))
      return Contain(base);
    findings_.Add(rules::kBaseModel,
                  absl::StrCat("loading this folder also loads ",
                               Quote(base.text), ", which was not checked"),
                  {base.offset});
  }

  // Whether a loader imports the string, and it names something other than the
  // library that belongs there.
  bool NamesCode(const JsonString& string) const {
    const std::string_view text = string.text;
    if (string.last_key == "parent_library")
      return !IsOneOf(PackageOf(text), {"transformers", "diffusers", "peft"});
    if (string.outer_key == "megatron_core") return text != "megatron.core";
    if (string.last_key.ends_with("activation_fn") ||
        string.last_key.ends_with("activation_function"))
      return absl::StrContains(text, '.') && !IsTorchLayer(text);
    // A name with a slash is a repository of kernels.
    if (string.last_key.ends_with("attn_implementation") ||
        string.outer_key.ends_with("attn_implementation"))
      return absl::StrContains(text, '/');
    if ((name_ == "modules.json" && string.outer_key == "type") ||
        (name_ == "router_config.json" && string.outer_key == "types") ||
        (name_ == "wordembedding_config.json" &&
         string.outer_key == "tokenizer_class"))
      return PackageOf(text) != "sentence_transformers";
    // A component is [library, class], and the library may be any of the
    // pipelines of diffusers, which have no dot in their names.
    return (NamesPipelineClass(string) || NamesModularClass(string)) &&
           (absl::StrContains(text, '.') ||
            !KnownDanger(pickle::Global{.module = text}).empty());
  }

  std::string_view name_;
  ByteSpan json_;
  Findings& findings_;
};

}  // namespace

bool IsConfiguration(std::string_view path) {
  const std::string lower = absl::AsciiStrToLower(path);
  return HoldsSettings(BaseName(lower)) || IsSavedTokenizer(lower);
}

bool IsLoadedAsJson(std::string_view path) {
  constexpr std::string_view kVersion = "0123456789.";
  const std::string name = absl::AsciiStrToLower(BaseName(path));
  return std::ranges::count(kJsonNames, name) > 0 ||
         HasForm(name, "config.", kVersion, ".json") ||
         HasForm(name, "tokenizer.", kVersion, ".json") ||
         HasForm(name, "sentence_", "abcdefghijklmnopqrstuvwxyz-",
                 "_config.json");
}

void CheckConfiguration(std::string_view path, ByteSpan json,
                        Findings& findings) {
  const std::string lower = absl::AsciiStrToLower(path);
  if (IsSavedTokenizer(lower)) CheckSavedTokenizer(json, findings);
  if (!HoldsSettings(BaseName(lower))) return;
  ConfigurationCheck check(BaseName(lower), json, findings);
  ForEachJsonString(Cursor(json),
                    [&](const JsonString& string) { check.Visit(string); });
}

}  // namespace tensorgate
