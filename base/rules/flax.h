#ifndef TENSORGATE_BASE_RULES_FLAX_H_
#define TENSORGATE_BASE_RULES_FLAX_H_

#include <array>

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr std::array<const Rule*, 0> kFlaxRules = {};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_FLAX_H_
