// The allow-lists for Keras configurations. tools/generate_keras_names.py
// writes them from the exports of Keras 3, tf-keras, KerasHub, KerasCV and
// TensorFlow.
#ifndef TENSORGATE_VALIDATORS_KERAS_NAMES_H_
#define TENSORGATE_VALIDATORS_KERAS_NAMES_H_

#include <cstdint>
#include <string_view>

namespace tensorgate::keras {

// A class is not allowed where a function belongs: a Lambda layer would call it
// with arguments that were not judged as its settings.
enum class Callable : uint8_t { kClass, kFunction };

// Whether `module` has this name for something that only computes.
bool IsListed(Callable kind, std::string_view module, std::string_view name);
// The same for a name without a module, which Keras looks up among the globals
// of one of its own.
bool IsListed(Callable kind, std::string_view name);
// Whether such a lookup can find something else, such as deserialize().
bool IsRefused(std::string_view name);

// Whether the module "builtins" may lead to something by this name.
bool MayBeBuiltin(std::string_view name);

// Whether the module is of KerasHub or its forerunners, KerasNLP and KerasCV.
// A class of one may come with the registered name of its namesake in another.
bool IsOfKerasHub(std::string_view module);
// Whether KerasHub has this name for a function that only computes.
bool IsKerasHubFunction(std::string_view name);
// The same for a class, and for one of KerasCV.
bool IsKerasHubClass(std::string_view name);
bool IsKerasCvClass(std::string_view name);
// Whether KerasCV registers something that does more than compute under this
// name, which is listed for another package.
bool HasTwinInKerasCv(std::string_view name);

// A function of TensorFlow's API, without "tf.", that only computes.
bool IsPlainSymbol(std::string_view symbol);
// The same for the operation of a graph's node.
bool IsPlainOperation(std::string_view operation);

}  // namespace tensorgate::keras

#endif  // TENSORGATE_VALIDATORS_KERAS_NAMES_H_
