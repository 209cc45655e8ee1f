#include "validators/keras/names.h"

#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/made_once.h"

namespace tensorgate::keras {
namespace {

#include "validators/keras/cv_names.inc"
#include "validators/keras/hub_names.inc"
#include "validators/keras/keras_names.inc"
#include "validators/keras/tensorflow_names.inc"

// Each name of a table is found both with its module and without any.
template <const char* Words>
bool IsIn(std::string_view module, std::string_view name) {
  using Pair = std::pair<std::string_view, std::string_view>;
  using Set = absl::flat_hash_set<Pair>;
  const Set& listed = MadeOnce([] {
    Set set;
    std::string_view current;
    for (std::string_view word :
         absl::StrSplit(Words, ' ', absl::SkipEmpty())) {
      if (absl::ConsumeSuffix(&word, ":")) {
        current = word;
      } else {
        set.insert({{current, word}, {"", word}});
      }
    }
    return set;
  });
  return listed.contains(Pair(module, name));
}

// One module is keras.engine.functional in Keras 2.12,
// keras.src.engine.functional in 2.13 and tf_keras.src.engine.functional in
// tf-keras.
std::string PlainModule(std::string_view module) {
  for (const std::string_view root :
       {"keras.src.", "tf_keras.src.", "tf_keras."}) {
    if (absl::ConsumePrefix(&module, root))
      return absl::StrCat("keras.", module);
  }
  return std::string(module);
}

// Empty for a module of another package. KerasHub was first called KerasNLP.
std::string_view WithinKerasHub(std::string_view module) {
  return absl::ConsumePrefix(&module, "keras_hub.src.") ||
                 absl::ConsumePrefix(&module, "keras_nlp.src.")
             ? module
             : "";
}

// Empty for a module of another package. KerasCV 0.5 has no "src".
std::string_view WithinKerasCv(std::string_view module) {
  if (!absl::ConsumePrefix(&module, "keras_cv.")) return "";
  return absl::StripPrefix(module, "src.");
}

}  // namespace

bool IsListed(Callable kind, std::string_view module, std::string_view name) {
  const bool is_class = kind == Callable::kClass;
  if (const std::string_view within = WithinKerasHub(module); !within.empty()) {
    return is_class ? IsIn<kHubClasses>(within, name)
                    : IsIn<kHubFunctions>(within, name);
  }
  if (const std::string_view within = WithinKerasCv(module); !within.empty())
    return is_class && IsIn<kCvClasses>(within, name);
  if (module.starts_with("tensorflow.")) {
    return is_class ? IsIn<kTensorFlowClasses>(module, name)
                    : IsIn<kTensorFlowFunctions>(module, name);
  }
  const std::string plain = PlainModule(module);
  return is_class ? IsIn<kClasses>(plain, name) : IsIn<kFunctions>(plain, name);
}

bool IsListed(Callable kind, std::string_view name) {
  return kind == Callable::kClass
             ? IsIn<kClasses>("", name) || IsIn<kBareClasses>("", name)
             : IsIn<kFunctions>("", name) || IsIn<kBareFunctions>("", name);
}

bool IsRefused(std::string_view name) { return IsIn<kRefused>("", name); }

bool MayBeBuiltin(std::string_view name) {
  return IsIn<kBuiltins>("", name) || absl::StrContains(name, '.');
}

bool IsOfKerasHub(std::string_view module) {
  return !WithinKerasHub(module).empty() || !WithinKerasCv(module).empty();
}

bool IsKerasHubFunction(std::string_view name) {
  return IsIn<kHubFunctions>("", name);
}

bool IsKerasHubClass(std::string_view name) {
  return IsIn<kHubClasses>("", name);
}

bool IsKerasCvClass(std::string_view name) {
  return IsIn<kCvClasses>("", name);
}

bool HasTwinInKerasCv(std::string_view name) {
  return IsIn<kCvTwins>("", name);
}

bool IsPlainSymbol(std::string_view symbol) {
  return IsIn<kSymbols>("", absl::StripPrefix(symbol, "compat.v1."));
}

bool IsPlainOperation(std::string_view operation) {
  return IsIn<kOperations>("", operation);
}

}  // namespace tensorgate::keras
