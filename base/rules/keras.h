// Rules for the configuration of a Keras model, in whichever file it lies.
#ifndef TENSORGATE_BASE_RULES_KERAS_H_
#define TENSORGATE_BASE_RULES_KERAS_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kKerasCode = RunsCode(
    "keras-code",
    "A Keras configuration holds Python bytecode, or names a class, function "
    "or operation that is not on the allow-list. Some release of Keras would "
    "import or run it, even in safe mode. If the name is your own, admit it "
    "with --allow-global. The weights can still be read, and `tensorgate "
    "convert` writes them without the configuration.");
inline constexpr Rule kKerasPath = RunsCode(
    "keras-path",
    "A Keras configuration fixes the path or URL of a file, such as a "
    "vocabulary. Loading the model reads that file into it, wherever it is. "
    "Save the model again with a current Keras, which stores the words. The "
    "weights can still be read.");
inline constexpr Rule kKerasCustomObject = Unchecked(
    "keras-custom-object", Code::kUnimplemented,
    "A Keras configuration names a class or function that is not part of "
    "Keras. Keras imports nothing for it, but looks among the custom objects "
    "of the program that loads the model, and what those do was not checked. "
    "If it is your own, admit it with --allow-global.");
inline constexpr Rule kKerasConfiguration = Unchecked(
    "keras-configuration", Code::kUnimplemented,
    "A Keras configuration is not the plain JSON that Keras writes, so what it "
    "names was not checked. Python may still read it. The weights can be "
    "read.");

inline constexpr const Rule* kKerasRules[] = {
    &kKerasCode, &kKerasPath, &kKerasCustomObject, &kKerasConfiguration};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_KERAS_H_
