#ifndef TENSORGATE_VALIDATORS_PICKLE_ITEM_ATTRIBUTES_H_
#define TENSORGATE_VALIDATORS_PICKLE_ITEM_ATTRIBUTES_H_

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "validators/pickle/meanings.h"

namespace tensorgate::pickle {

// A Bunch, an AttributeDict, a module and a configuration give their items as
// attributes. With an item "__array_interface__", NumPy takes such an object
// for an array at any address. So no key may be a dunder, or the name of an
// attribute that has terms.
//
// Calls `refuse(object)` for those among the calls from `first_call` on that
// have such a key, or a computed one. A shared dict is reported only once.
absl::Status CheckItemAttributes(const Meanings& meanings, size_t first_call,
                                 Budget& budget,
                                 absl::FunctionRef<void(Ref object)> refuse);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_ITEM_ATTRIBUTES_H_
