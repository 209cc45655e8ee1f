// Rules about the MessagePack files that Flax writes.
#ifndef TENSORGATE_BASE_RULES_FLAX_H_
#define TENSORGATE_BASE_RULES_FLAX_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kMsgpackSyntax =
    Invalid("msgpack-syntax", Code::kDataLoss,
            "The file is not well-formed MessagePack, or an array in it is not "
            "a shape, a type and data. Download it again.");
inline constexpr Rule kFlaxStructure = Unchecked(
    "flax-structure", Code::kUnimplemented,
    "The file has a form that Flax does not write, such as another library's "
    "extension type, or it points to arrays in other files. Some other loader "
    "would give that a meaning, which was not checked.");

inline constexpr const Rule* kFlaxRules[] = {&kMsgpackSyntax, &kFlaxStructure};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_FLAX_H_
