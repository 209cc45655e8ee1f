// Rules for TorchLean checkpoints.
#ifndef TENSORGATE_BASE_RULES_TORCHLEAN_H_
#define TENSORGATE_BASE_RULES_TORCHLEAN_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kTorchLeanNan =
    Warning("torchlean-nan",
            "A TLSTATE tensor holds a NaN other than the quiet one without "
            "sign or payload. tensorgate reads it; TorchLean refuses NaNs that "
            "Lean would not produce.");

inline constexpr const Rule* kTorchLeanRules[] = {&kTorchLeanNan};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_TORCHLEAN_H_
