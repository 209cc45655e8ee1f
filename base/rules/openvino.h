#ifndef TENSORGATE_BASE_RULES_OPENVINO_H_
#define TENSORGATE_BASE_RULES_OPENVINO_H_

#include <array>

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr std::array<const Rule*, 0> kOpenVinoRules = {};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_OPENVINO_H_
