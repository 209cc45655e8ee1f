// The validators of the files beside a model (docs/checking.md, "Code,
// configurations and templates").
#include "validators/companion.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/validators/table.h"
#include "validators/configuration.h"
#include "validators/tokenizer_arguments.h"

namespace tensorgate {
namespace {

constexpr char kCode[] = "remote-code";
constexpr char kBase[] = "base-model";
constexpr char kPath[] = "unsafe-path";

TEST(CompanionFormatTest, GoesByTheName) {
  const auto format = [](std::string_view path) {
    return std::string(CompanionFormat(path));
  };
  ExpectRows({
      {"source", format("a/model.PY"), "python"},
      {"bytecode", format("a.pyc"), "python"},
      {"a shared library", format("a.so"), "native"},
      {"one for Windows", format("a.pyd"), "native"},
      {"a template", format("a.jinja"), "template"},
      {"a configuration", format("config.json"), "config"},
      {"an inner extension", format("a.py.txt"), ""},
  });
}

TEST(CheckCompanionTest, ChecksEachKindAsItsLoaderUsesIt) {
  const auto check = [](const char* path, std::string_view text,
                        uint64_t limit = 100) {
    Findings findings;
    CheckCompanion({path, std::make_shared<MemorySource>(AsBytes(text))},
                   {.max_header_bytes = limit}, findings);
    return Fired(findings);
  };
  ExpectRows({
      {"Python", check("a.py", "x"), kCode},
      {"empty Python", check("__init__.py", ""), ""},
      {"native code", check("a.so", "x"), kCode},
      {"no companion", check("a.txt", "x"), ""},
      {"a template", check("a.jinja", "{{ x }}"), "chat-template"},
      {"an unsafe template", check("a.jinja", "{{ x.__class__ }}"),
       "chat-template unsafe-template"},
      {"a configuration", check("config.json", R"({"auto_map":{}})"), kCode},
      {"at the limit", check("config.json", "{}", 2), ""},
      {"over the limit", check("config.json", "{} ", 2), "over-limit"},
  });
}

TEST(IsPythonPathFileTest, TellsAListOfFoldersFromAMessage) {
  const auto is = [](std::string_view text, std::string_view path = "a.pth") {
    return YesNo(IsPythonPathFile(path, text));
  };
  ExpectRows({
      {"every kind of line", is("# a\n/a b\r\n..\n\nimport a\nC:\\a b\na/b"),
       "yes"},
      {"a byte order mark", is("\xEF\xBB\xBF# a", "A.PTH"), "yes"},
      {"another extension", is("/a", "a.pt"), "no"},
      {"binary", is("/a\1"), "no"},
      {"blank", is(" \n"), "no"},
      {"one line is a message", is("/a\nNot found"), "no"},
      {"a message with a slash", is("No such repository a/b"), "no"},
      {"a word", is("Forbidden"), "no"},
      {"a drive's root", is("C:\\"), "yes"},
      {"a drive alone", is("C:"), "no"},
      {"any text in site-packages", is("Forbidden", "site-packages/a.pth"),
       "yes"},
  });
}

TEST(CheckPythonPathFileTest, FindsTheLinesThatPythonRuns) {
  const auto check = [](std::string_view text) {
    Findings findings;
    CheckPythonPathFile(text, findings);
    return Fired(findings);
  };
  ExpectRows({
      {"folders", check("/a\nimports/b"), ""},
      {"a comment", check("# import a"), ""},
      {"indented", check(" import a"), ""},
      {"an import", check("/a\nimport a"), kCode},
      {"a tab", check("import\ta"), kCode},
      {"after a byte order mark", check("\xEF\xBB\xBFimport a"), kCode},
      {"after a form feed", check("#\fimport a"), kCode},
      {"after U+2028", check("#\u2028import a"), kCode},
  });
}

TEST(IsConfigurationTest, GoesByTheName) {
  const auto is = [](std::string_view path) {
    return YesNo(IsConfiguration(path));
  };
  ExpectRows({
      {"any case", is("a/Adapter_Config.JSON"), "yes"},
      {"a template", is("chat_template.json"), "yes"},
      {"special tokens", is("special_tokens_map.json"), "yes"},
      {"a pipeline", is("model_index.json"), "yes"},
      {"modules", is("modules.json"), "yes"},
      {"other modules", is("my_modules.json"), "no"},
      {"a tokenizer", is("tokenizer.json"), "yes"},
      {"no JSON", is("config.yaml"), "no"},
      {"only the folder", is("config/vocab.json"), "no"},
  });
}

std::string Check(std::string_view path, std::string_view json) {
  Findings findings;
  CheckConfiguration(path, AsBytes(json), findings);
  return Fired(findings);
}

// Checks a configuration that has one string under one key.
std::string Check(std::string_view path, std::string_view key,
                  std::string_view value) {
  return Check(path, absl::StrCat("{\"", key, "\":\"", value, "\"}"));
}

std::string Config(std::string_view key, std::string_view value) {
  return Check("config.json", key, value);
}

std::string Pipeline(std::string_view key, std::string_view value) {
  return Check("model_index.json", key, value);
}

TEST(CheckConfigurationTest, WarnsOfCodeFromElsewhere) {
  ExpectRows({
      {"auto_map", Config("auto_map", ""), kCode},
      {"custom_pipelines", Config("custom_pipelines", ""), kCode},
      {"auto_map as a value", Config("name", "auto_map"), ""},
      {"no configuration", Check("vocab.json", "auto_map", ""), ""},
      {"a parent in transformers", Config("parent_library", "transformers.a"),
       ""},
      {"a parent in diffusers", Config("parent_library", "diffusers"), ""},
      {"a parent in peft", Config("parent_library", "peft"), ""},
      {"another parent", Config("parent_library", "transformers2.a"), kCode},
      {"the usual Megatron", Config("megatron_core", "megatron.core"), ""},
      {"another Megatron", Config("megatron_core", "megatron.a"), kCode},
      {"a named activation", Config("activation_fn", "gelu"), ""},
      {"a torch layer", Config("activation_fn", "torch.nn.Tanh"), ""},
      {"a layer's full name",
       Config("activation_function", "torch.nn.modules.linear.Identity"), ""},
      {"the rest of torch", Config("activation_fn", "torch.hub.list"), kCode},
      {"another activation", Config("a_activation_function", "a.B"), kCode},
      {"built-in attention", Config("_attn_implementation", "sdpa"), ""},
      {"a kernel",
       Check("config.json", R"({"a":{"attn_implementation":"a/b"}})"), kCode},
      {"a map of kernels",
       Check("config.json", R"({"attn_implementation":{"a":"a/b"}})"), kCode},
      {"a usual module",
       Check("modules.json", "type", "sentence_transformers.A"), ""},
      {"another module", Check("modules.json", "type", "a.B"), kCode},
      {"a module's name", Check("modules.json", "name", "a.B"), ""},
      {"a type elsewhere", Config("type", "a.B"), ""},
      {"a router", Check("router_config.json", "types", "a.B"), kCode},
      {"a router's other key", Check("router_config.json", "a", "a.B"), ""},
      {"types elsewhere", Config("types", "a.B"), ""},
      {"word embeddings",
       Check("wordembedding_config.json", "tokenizer_class", "a.B"), kCode},
      {"their other key", Check("wordembedding_config.json", "a", "a.B"), ""},
      {"a tokenizer class elsewhere", Config("tokenizer_class", "a.B"), ""},
      {"a usual component", Pipeline("unet", "diffusers"), ""},
      {"a dotted library", Pipeline("unet", "a.b"), kCode},
      {"a dangerous library", Pipeline("unet", "subprocess"), kCode},
      {"a pipeline's own class", Pipeline("_class_name", "a.B"), kCode},
      {"a pipeline's version", Pipeline("_diffusers_version", "0.30"), ""},
      {"a dotted key", Pipeline("a.b", "diffusers"), ""},
  });
}

TEST(CheckConfigurationTest, WarnsOfOtherModels) {
  constexpr char kKey[] = "base_model_name_or_path";
  constexpr char kProcessor[] = "preprocessor_config.json";
  constexpr char kModular[] = "modular_model_index.json";
  ExpectRows({
      {"a base", Config(kKey, "a/b"), kBase},
      {"no base", Config(kKey, ""), ""},
      {"an absolute base", Config(kKey, "/a/../b"), kBase},
      {"a base that climbs out", Config(kKey, "../b"), kPath},
      {"dots within a step", Config(kKey, "a../b"), kBase},
      {"a tokenizer", Config("tokenizer_name_or_path", "a"), kBase},
      {"a prompt", Config("prompt_tuning_init_state_dict_path", "a"), kBase},
      {"an audio tokenizer", Config("audio_tokenizer_name_or_path", "a"),
       kBase},
      {"OneFormer's repository", Check(kProcessor, "repo_path", "a"), kBase},
      {"OneFormer's classes", Check(kProcessor, "class_info_file", "a"), kBase},
      {"a processor's other key", Check(kProcessor, "a", "a"), ""},
      {"repo_path elsewhere", Config("repo_path", "a"), ""},
      {"a backbone's repository", Config("backbone", "a/b"), kBase},
      {"one of timm's backbones", Config("backbone", "resnet50"), ""},
      {"a slash under another key", Config("_name_or_path", "a/b"), ""},
      {"adapters", Check("adapter_config.json", "adapters", "a"), kBase},
      {"an adapter's other key", Check("adapter_config.json", "a", "a"), ""},
      {"adapters elsewhere", Config("adapters", "a"), ""},
      {"a component's repo", Check(kModular, "repo", "a"), kBase},
      {"a component's path",
       Check(kModular, "pretrained_model_name_or_path", "a"), kBase},
      {"a component's other key", Check(kModular, "subfolder", "a"), ""},
      {"repo elsewhere", Config("repo", "a"), ""},
      {"a combined pipeline", Pipeline("_class_name", "ACombinedPipeline"),
       kBase},
      {"a decoder", Pipeline("_class_name", "KandinskyV22Pipeline"), kBase},
      {"a prior", Pipeline("_class_name", "KandinskyV22PriorPipeline"), ""},
      {"a decoder elsewhere", Config("_class_name", "KandinskyV22Pipeline"),
       ""},
  });
}

TEST(CheckConfigurationTest, KeepsPathsInTheFolder) {
  ExpectRows({
      {"inside", Config("transformers_weights", "a/b"), ""},
      {"weights", Config("transformers_weights", "../a"), kPath},
      {"configurations", Config("configuration_files", "/a"), kPath},
      {"a list", Check("config.json", R"({"fast_tokenizer_files":["a","/a"]})"),
       kPath},
      {"a map's key",
       Check("config.json", R"({"fast_tokenizer_files":{"/a":1}})"), kPath},
      {"a GGUF file inside", Check("tokenizer_config.json", "gguf_file", "a"),
       ""},
      {"a GGUF file outside", Config("gguf_file", "../a"), kPath},
      {"a module's path", Check("modules.json", "path", "../a"), kPath},
      {"a module's name", Check("modules.json", "name", "../a"), ""},
      {"path elsewhere", Config("path", "../a"), ""},
      {"a library", Pipeline("unet", "/a"), kPath},
      {"a tokenizer's argument",
       Check("tokenizer_config.json", "vocab_file", "a"), kPath},
      {"a tokenizer's vocabulary", Check("a/Tokenizer.json", "vocab", "a"),
       kPath},
      {"a tokenizer's other words", Check("tokenizer.json", "auto_map", "a"),
       ""},
      {"vocab elsewhere", Config("vocab", "a"), ""},
  });
}

TEST(CheckConfigurationTest, NotesAndLintsEachTemplate) {
  ExpectRows({
      {"one", Config("chat_template", "a"), "chat-template"},
      {"unsafe", Config("chat_template", "{{ x.__class__ }}"),
       "chat-template unsafe-template"},
      {"under another key", Config("doc", "{{ x.__class__ }}"), ""},
      {"nested", Check("config.json", R"({"a":{"chat_template":"a"}})"),
       "chat-template"},
      {"a map", Check("config.json", R"({"chat_template":{"a":"a","b":"b"}})"),
       "chat-template chat-template"},
      {"a list",
       Check("config.json",
             R"({"chat_template":[{"name":"a","template":"b"}]})"),
       "chat-template"},
      {"a name is linted too",
       Check("config.json",
             R"({"chat_template":[{"name":"{{ x.__class__ }}"}]})"),
       "unsafe-template"},
  });
}

TEST(CheckTokenizerArgumentTest, RefusesEveryFileName) {
  constexpr char kTokenizer[] = "tokenizer_config.json";
  constexpr char kTokens[] = "special_tokens_map.json";
  constexpr char kSentence[] = "sentence_bert_config.json";
  const auto visit = [](std::string_view name, const JsonString& string) {
    Findings findings;
    CheckTokenizerArgument(name, string, findings);
    return Fired(findings);
  };
  const auto check = [&](std::string_view name, std::string_view key,
                         std::string_view text = "a") {
    return visit(
        name,
        {.text = text, .is_value = true, .outer_key = key, .last_key = key});
  };
  const auto input = [&](std::string_view text, bool is_key) {
    return visit(kTokenizer, {.text = text,
                              .is_key = is_key,
                              .outer_key = "init_inputs",
                              .last_key = is_key ? text : "init_inputs"});
  };
  ExpectRows({
      {"a file", check(kTokenizer, "vocab_file"), kPath},
      {"an empty name", check(kTokenizer, "vocab_file", ""), ""},
      {"SentencePiece", check(kTokenizer, "source_spm"), kPath},
      {"vocab", check(kTokenizer, "vocab"), kPath},
      {"merges", check(kTokenizer, "merges"), kPath},
      {"merges in a list",
       visit(kTokenizer, {.text = "a b", .last_key = "merges"}), ""},
      {"Sudachi's settings", check(kTokenizer, "sudachi_config_path"), kPath},
      {"Sudachi's folder", check(kTokenizer, "sudachi_resource_dir"), kPath},
      {"MeCab's dictionary", check(kTokenizer, "mecab_option", "-d a"), kPath},
      {"MeCab's user dictionary",
       check(kTokenizer, "mecab_option", "--userdic=a"), kPath},
      {"MeCab's settings", check(kTokenizer, "mecab_option", "-r a"), kPath},
      {"MeCab's output", check(kTokenizer, "mecab_option", "-o a"), kPath},
      {"MeCab's format", check(kTokenizer, "mecab_option", "-Owakati"), ""},
      {"a token", check(kTokenizer, "bos_token"), ""},
      {"replaced on loading", check(kTokenizer, "tokenizer_file"), ""},
      {"looked up in the folder", check(kTokenizer, "gguf_file"), ""},
      {"another configuration", check("config.json", "vocab_file"), ""},
      {"not replaced among special tokens", check(kTokens, "tokenizer_file"),
       kPath},
      {"a name among special tokens", check(kTokens, "name_or_path"), kPath},
      {"a special token", check(kTokens, "bos_token"), ""},
      {"passed on by sentence-transformers", check(kSentence, "gguf_file"),
       kPath},
      {"its other keys", check(kSentence, "pooling"), ""},
      {"the key init_inputs", input("init_inputs", true), ""},
      {"an input", input("a", false), kPath},
      {"an input as a key", input("a", true), kPath},
  });
}

TEST(IsSavedTokenizerTest, SearchesTheWholePath) {
  ExpectRows({
      {"plain", YesNo(IsSavedTokenizer("a/tokenizer.json")), "yes"},
      {"a version", YesNo(IsSavedTokenizer("tokenizer.4.0.json")), "yes"},
      {"across folders", YesNo(IsSavedTokenizer("tokenizer.4/a.json.b")),
       "yes"},
      {"no JSON", YesNo(IsSavedTokenizer("tokenizer.model")), "no"},
      {"no tokenizer", YesNo(IsSavedTokenizer("special_tokens_map.json")),
       "no"},
  });
}

TEST(CheckSavedTokenizerTest, RefusesANameInPlaceOfTheVocabulary) {
  const auto check = [](std::string_view json) {
    Findings findings;
    CheckSavedTokenizer(AsBytes(json), findings);
    return Fired(findings);
  };
  ExpectRows({
      {"a map", check(R"({"vocab":{"a":0,"vocab":1}})"), ""},
      {"a name", check(R"({"model":{"vocab" : "a"}})"), kPath},
      {"an escaped a", check(R"({"voc\u0061b":"a"})"), kPath},
      {"an escaped v", check(R"({"\u0076ocab":"a"})"), kPath},
      {"a list with an escape", check(R"({"vocab":["\u0061"]})"), ""},
      {"a longer key", check(R"({"my_vocab":"a"})"), ""},
  });
}

}  // namespace
}  // namespace tensorgate
