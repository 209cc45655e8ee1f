// Judges the JSON from which Keras builds objects. Any object in it, at any
// depth, can be one to build:
//
//   {"module": "keras.layers", "class_name": "Dense", "config": {...},
//    "registered_name": null}
//
// Keras finds the class or function in one of three ways
// (saving/serialization_lib.py and legacy/saving/serialization.py):
//
//   with a module      tf-keras and Keras before 3.9 import any module, and
//                      take "class_name" or else "registered_name" from it
//   without a module   among the globals of one of its own modules, as it does
//                      for a plain string such as "activation": "relu"
//   in either case     first among the custom objects of the program
//
// A plain string that is the name of a custom object becomes that object, too.
//
// Which objects are built depends on the release and on each class, so all are
// judged, and a name must be harmless whichever way it is looked up.
// settings.cc has the arguments that make a listed class dangerous.
#include "validators/keras/configuration.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/fault.h"
#include "base/one_of.h"
#include "base/opened_file.h"
#include "base/rules/keras.h"
#include "base/slice.h"
#include "parsers/json/json_tree.h"
#include "parsers/json/string_search.h"
#include "tensorgate/text.h"
#include "validators/keras/names.h"
#include "validators/keras/reporter.h"
#include "validators/keras/settings.h"

namespace tensorgate {
namespace keras {
namespace {

using Kind = JsonNode::Kind;

enum class Text : uint8_t { kConfiguration, kSavedMetadata, kSideFile };

// The class names that stand for plain values.
bool IsValueTag(std::string_view name) {
  return IsOneOf(name, {"__keras_tensor__", "__tensor__", "__numpy__",
                        "__bytes__", "__slice__", "__ellipsis__", "__tuple__",
                        "TensorShape", "CompositeTensor"});
}

bool IsTensorSpec(std::string_view module, std::string_view name) {
  return IsOneOf(
      absl::StrCat(module, ":", name),
      {":tf.TensorSpec", ":tf.SparseTensorSpec", ":tf.RaggedTensorSpec",
       "tensorflow.python.framework.tensor:TensorSpec",
       "tensorflow.python.framework.tensor_spec:TensorSpec",
       "tensorflow.python.framework.sparse_tensor:SparseTensorSpec",
       "tensorflow.python.ops.ragged.ragged_tensor:RaggedTensorSpec"});
}

// Whether Keras's own classes look the strings under this key up as names.
bool HoldsNames(std::string_view key) {
  return key.ends_with("activation") || key.ends_with("initializer") ||
         key.ends_with("regularizer") || key.ends_with("constraint") ||
         IsOneOf(key, {"loss", "metrics", "weighted_metrics", "optimizer", "fn",
                       "function", "normalizer_fn", "init", "inner_init"});
}

// The text of a null is "null".
bool NamesModule(const JsonNode& module) {
  return module.kind != Kind::kNull && !module.text.empty();
}

// A class is registered as "package>Name".
std::string_view WithoutPackage(std::string_view name) {
  return DropPrefix(name, name.rfind('>') + 1);
}

// KerasCV has packages such as "keras_cv.models" too.
bool IsRegisteredByKerasCv(std::string_view name) {
  return name.starts_with("keras_cv>") ||
         (name.starts_with("keras_cv.") && absl::StrContains(name, '>'));
}

// KerasHub registers every class and function that it exports under such a
// name, and so did its forerunners. Keras finds them once they are imported.
bool IsRegisteredByKerasHub(std::string_view name) {
  return name.starts_with("keras_hub>") || name.starts_with("keras_nlp>") ||
         IsRegisteredByKerasCv(name);
}

// KerasHub registers its own under the packages of its forerunners too.
bool IsUnlistedOfKerasHub(Callable kind, std::string_view registered) {
  if (!IsRegisteredByKerasHub(registered)) return false;
  const std::string_view name = WithoutPackage(registered);
  if (kind == Callable::kFunction) return !IsKerasHubFunction(name);
  if (!IsRegisteredByKerasCv(registered)) return !IsKerasHubClass(name);
  return HasTwinInKerasCv(name) ||
         !(IsKerasCvClass(name) || IsKerasHubClass(name));
}

// Whether this member names the class of `object`, which CheckObject() judges.
// An object without "config" is a plain dictionary to Keras, and the name would
// become the class itself.
bool NamesClassOf(const JsonNode& object, const JsonNode& member) {
  return member.key == "class_name" || (member.key == "registered_name" &&
                                        object.Find("class_name") != nullptr &&
                                        object.Find("config") != nullptr);
}

// Whether a class would get other settings than the members of "config". The
// decoder of .h5 files replaces a value that is tagged, and a CompositeTensor
// can become a dictionary with any keys. Some classes make one of a list.
bool HasEncodedSettings(std::string_view class_name, const JsonNode& settings) {
  if (settings.kind == Kind::kArray) {
    return !IsValueTag(class_name) &&
           !IsOneOf(class_name, {"Sequential", "__typespec__"});
  }
  return IsValueTag(settings.At("class_name").text) ||
         settings.Find("__passive_serialization__") != nullptr;
}

// In a file that may belong to another framework: whether Keras would get
// anywhere with this object, be it only as far as an import.
bool IsForKeras(const JsonNode& object) {
  const JsonNode* const tag = object.Find("class_name");
  if (tag == nullptr || object.Find("config") == nullptr) return false;
  const std::string_view name = tag->text;
  return object.Find("module") != nullptr ||
         object.Find("registered_name") != nullptr || name.starts_with("__") ||
         absl::StrContains(name, '>') || IsListed(Callable::kClass, name) ||
         IsRefused(name);
}

// The recursion is bounded by the depth of the tree.
class Walk {
 public:
  Walk(Text text, Reporter& reporter) : text_(text), reporter_(reporter) {}

  // The root of a training configuration is the arguments of compile().
  void Root(const JsonNode& root) {
    if (text_ != Text::kSideFile) return Visit(root, {.is_settings = true});
    if (IsForKeras(root)) CheckPresetFiles(root, reporter_);
    Search(root);
  }

 private:
  // What a value is to the object around it.
  struct Role {
    // Its strings are looked up as names.
    bool holds_names = false;
    // Its members are the arguments of a constructor.
    bool is_settings = false;
    bool is_of_hub = false;
    // The same if only "registered_name" says so, which Keras may prefer.
    bool may_be_of_hub = false;
    bool has_judged_function = false;
  };

  void Search(const JsonNode& node) {
    if (IsForKeras(node)) return Visit(node, {});
    for (const JsonNode& item : node.items) Search(item);
  }

  void Visit(const JsonNode& node, Role role) {
    if (node.kind == Kind::kString) return CheckString(node, role);
    Role of_config;
    if (const JsonNode* const tag = node.Find("class_name")) {
      CheckObject(node);
      // Without settings it may be the losses of outputs, by their names.
      role.holds_names &=
          tag->text == "__tuple__" || node.Find("config") == nullptr;
      const bool is_of_hub = IsOfKerasHub(node.At("module").text) ||
                             IsRegisteredByKerasHub(tag->text);
      of_config = {.holds_names = role.holds_names,
                   .is_settings = !IsValueTag(tag->text),
                   .is_of_hub = is_of_hub,
                   .may_be_of_hub =
                       is_of_hub ||
                       IsRegisteredByKerasHub(node.At("registered_name").text),
                   .has_judged_function = CheckCallingLayer(
                       tag->text, node.At("config"), reporter_)};
    }
    for (const JsonNode& item : node.items) {
      Role own = item.key == "config" && of_config.is_settings
                     ? of_config
                     : Role{.holds_names = role.holds_names};
      own.is_settings |=
          IsOneOf(item.key, {"compile_config", "training_config"});
      if (role.is_settings) {
        CheckSetting(item, role.may_be_of_hub, reporter_);
        own.holds_names |= IsLookedUp(item, role);
      }
      if (item.kind != Kind::kString || !NamesClassOf(node, item))
        Visit(item, own);
    }
  }

  static bool IsLookedUp(const JsonNode& setting, const Role& owner) {
    if (setting.key == "name" ||
        (setting.key == "function" && owner.has_judged_function))
      return false;
    // KerasHub's classes have words of their own for activations. Any key may
    // reach a lookup, though, so none may hold a refused name.
    return (HoldsNames(setting.key) && !owner.is_of_hub) ||
           IsRefused(setting.text);
  }

  void CheckObject(const JsonNode& object) {
    const JsonNode& tag = object.At("class_name");
    const JsonNode& module = object.At("module");
    // A model may well have an input that is called "class_name".
    if (tag.kind != Kind::kString && object.Find("config") == nullptr &&
        module.kind == Kind::kNull)
      return;
    if (tag.text == "__lambda__") {
      return reporter_.Add(rules::kKerasCode,
                           "holds the Python bytecode of a lambda", tag);
    }
    if (HasEncodedSettings(tag.text, object.At("config"))) {
      reporter_.Add(rules::kKerasConfiguration,
                    "has an encoded value in the place of settings",
                    object.At("config"));
    }
    if (tag.text == "function") {
      CheckName(Callable::kFunction, object, object.At("config"));
    } else if (tag.text == "__typespec__") {
      CheckSpec(object, object.At("spec_name"));
    } else if (tag.text == "TypeSpec" && module.kind == Kind::kNull) {
      CheckSpec(object, object.At("type_spec"));
    } else if (IsValueTag(tag.text) && module.kind == Kind::kNull) {
      // With a module, a release that lacks this tag would import that.
      CheckRegisteredName(Callable::kClass, object, tag.text);
    } else {
      CheckName(Callable::kClass, object, tag);
    }
  }

  void CheckSpec(const JsonNode& object, const JsonNode& name) {
    if (IsTensorSpec(object.At("module").text, name.text))
      return CheckRegisteredName(Callable::kClass, object, name.text);
    // tf-keras builds any class that is named as a spec, and the settings were
    // not judged as those of that class.
    const JsonNode& module = object.At("module");
    if (IsListed(Callable::kClass, module.text, name.text)) {
      return reporter_.Add(
          rules::kKerasCode,
          absl::StrCat("gives the class ", Quote(Dotted(module, name)),
                       " as the type of a tensor"),
          name);
    }
    CheckName(Callable::kClass, object, name);
  }

  void CheckName(Callable kind, const JsonNode& object, const JsonNode& name) {
    const JsonNode& module = object.At("module");
    // A name or module that is a list or an object may become anything.
    if (!name.items.empty() || !module.items.empty()) {
      return reporter_.Add(rules::kKerasCode,
                           "has a name or a module that is not a string",
                           object);
    }
    Resolve(kind, module, name);
    CheckRegisteredName(kind, object, name.text);
  }

  // Keras falls back on this name, and for a function some releases prefer it.
  void CheckRegisteredName(Callable kind, const JsonNode& object,
                           std::string_view name) {
    const JsonNode& registered = object.At("registered_name");
    if (IsRegisteredByKerasCv(registered.text) &&
        HasTwinInKerasCv(WithoutPackage(registered.text)))
      return AddRegistered(registered);
    // Without its package, a name is looked up among Keras's own.
    const bool is_same =
        registered.text == name ||
        (absl::StrContains(registered.text, '>') &&
         WithoutPackage(registered.text) == WithoutPackage(name));
    // A SavedModel may have custom objects, but one of KerasHub's is built. So
    // it must be listed, and be what the settings were judged by.
    if (text_ == Text::kSavedMetadata &&
        IsRegisteredByKerasHub(registered.text) &&
        (!is_same || (!NamesModule(object.At("module")) &&
                      IsUnlistedOfKerasHub(kind, registered.text))))
      return AddRegistered(registered);
    if (registered.kind == Kind::kNull || registered.text == "function" ||
        is_same)
      return;
    // It must be the same thing, since the settings were judged by the first.
    const bool is_custom = absl::StrContains(registered.text, '>') ||
                           (object.At("module").kind == Kind::kNull &&
                            !IsRefused(registered.text) &&
                            !IsListed(Callable::kClass, registered.text));
    if (is_custom) return AddCustom(kind, registered);
    reporter_.AddName(rules::kKerasCode, Noun(kind),
                      Dotted(object.At("module"), registered), registered);
  }

  void Resolve(Callable kind, const JsonNode& module, const JsonNode& name) {
    const bool has_module = NamesModule(module);
    // No module has an attribute with a ">", so only the import counts then.
    const bool is_listed = has_module ? IsListed(kind, module.text,
                                                 kind == Callable::kFunction
                                                     ? WithoutPackage(name.text)
                                                     : name.text)
                                      : IsListed(kind, name.text);
    if (is_listed) return;
    const bool is_class_as_function =
        kind == Callable::kFunction && IsListed(Callable::kClass, name.text);
    // Early releases write this module for every function.
    const bool is_users_own = module.text == "builtins" &&
                              text_ != Text::kSavedMetadata &&
                              !MayBeBuiltin(name.text);
    if ((has_module && !is_users_own) || IsRefused(name.text) ||
        is_class_as_function) {
      return reporter_.AddName(rules::kKerasCode, Noun(kind),
                               Dotted(module, name), name);
    }
    AddCustom(kind, name);
  }

  void CheckString(const JsonNode& name, const Role& role) {
    // deserialize_keras_object() replaces a registered name wherever it stands.
    // An operation such as Switch then calls the function or class with
    // arguments that were not judged as its settings, even in safe mode.
    if (IsRegisteredByKerasHub(name.text)) {
      if (IsKerasHubFunction(WithoutPackage(name.text))) return;
      return AddRegistered(name);
    }
    // A string that names a class makes Keras build one without arguments.
    if (role.holds_names && !IsListed(Callable::kClass, name.text))
      Resolve(Callable::kFunction, {}, name);
  }

  void AddRegistered(const JsonNode& name) {
    reporter_.AddName(rules::kKerasCode, "registered object",
                      absl::StrReplaceAll(name.text, {{">", "."}}), name);
  }

  // A SavedModel loads without its custom classes, from their traced graphs.
  // But Keras builds those that are registered, as importing KerasHub does.
  void AddCustom(Callable kind, const JsonNode& name) {
    if (text_ != Text::kSavedMetadata) {
      reporter_.AddName(rules::kKerasCustomObject, Noun(kind), name.text, name);
    } else if (IsUnlistedOfKerasHub(kind, name.text)) {
      AddRegistered(name);
    }
  }

  static std::string_view Noun(Callable kind) {
    return kind == Callable::kClass ? "class" : "function";
  }

  static std::string Dotted(const JsonNode& module, const JsonNode& name) {
    return absl::StrCat(NamesModule(module) ? module.text : "keras", ".",
                        name.text);
  }

  Text text_;
  Reporter& reporter_;
};

void Check(Text text, ByteSpan json, std::string_view what,
           std::optional<uint64_t> offset, const ScanContext& scan) {
  const Budget::Loan loan(scan.budget);
  Arena arena;
  const absl::StatusOr<JsonNode> root =
      ParseJsonTree(Cursor(json, offset.value_or(0)), arena, scan.budget);
  if (root.ok()) {
    Reporter reporter(what, offset.has_value(), scan);
    return Walk(text, reporter).Root(*root);
  }
  // Python reads more than the parser does: repeated keys, UTF-16, and halves
  // of surrogate pairs. Keras writes none of these.
  Finding finding = ToFinding(Within(what, root.status()));
  if (finding.rule->verdict == Verdict::kInvalid)
    finding.rule = &rules::kKerasConfiguration;
  if (!offset) finding.offset.reset();
  scan.findings.Add(std::move(finding));
}

}  // namespace
}  // namespace keras

void CheckKerasConfiguration(ByteSpan json, std::string_view what,
                             std::optional<uint64_t> offset,
                             const ScanContext& scan) {
  keras::Check(keras::Text::kConfiguration, json, what, offset, scan);
}

void CheckKerasSavedMetadata(ByteSpan json, std::string_view what,
                             std::optional<uint64_t> offset,
                             const ScanContext& scan) {
  keras::Check(keras::Text::kSavedMetadata, json, what, offset, scan);
}

bool IsNamedLikeKerasConfiguration(std::string_view path) {
  return IsOneOf(
      absl::AsciiStrToLower(BaseName(path)),
      {"config.json", "task.json", "preprocessor.json", "tokenizer.json",
       "image_converter.json", "audio_converter.json", "video_converter.json"});
}

void CheckKerasSideFile(std::string_view path, ByteSpan json,
                        const ScanContext& scan) {
  // A tree of a large tokenizer would cost much, and its words are keys too.
  // KerasHub fails on a file whose outermost object has no "config".
  const bool is_main = absl::EqualsIgnoreCase(BaseName(path), "config.json");
  bool has_class = false;
  bool has_settings = false;
  ForEachJsonString(Cursor(json), [&](const JsonString& string) {
    if (!string.is_key) return;
    has_class |= string.text == "class_name";
    has_settings |= (is_main ? string.text : string.outer_key) == "config";
  });
  if (has_class && has_settings)
    keras::Check(keras::Text::kSideFile, json, "the configuration", 0, scan);
}

}  // namespace tensorgate
