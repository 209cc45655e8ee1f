#ifndef TENSORGATE_VALIDATORS_PICKLE_MEMBERS_H_
#define TENSORGATE_VALIDATORS_PICKLE_MEMBERS_H_

#include <string_view>

#include "validators/pickle/allow_list.h"

namespace tensorgate::pickle {

bool IsDunder(std::string_view name);

// Whether an attribute of this name would replace a dunder, or a method or
// property of what `owner` makes: an OrderedDict, a Namespace or a tensor.
bool IsReservedAttribute(Role owner, std::string_view name);

// Whether torch.nn.ParameterDict has a public attribute of this name.
bool IsMemberOfParameterDict(std::string_view name);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_MEMBERS_H_
