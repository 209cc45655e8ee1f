// Rules for the configuration of a Keras model, in whichever file it lies.
#ifndef TENSORGATE_BASE_RULES_KERAS_H_
#define TENSORGATE_BASE_RULES_KERAS_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kKerasCode = RunsCode(
    "keras-code",
    "A Keras configuration holds Python bytecode or a pickle, or names a "
    "class, function or operation that is not on the allow-list. Some release "
    "of Keras would import or run it, safe mode or not. If the name is your "
    "own, admit it with --allow-global. The weights can still be read, and "
    "`tensorgate convert` writes them without the configuration.");

inline constexpr const Rule* kKerasRules[] = {&kKerasCode};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_KERAS_H_
