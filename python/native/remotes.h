#ifndef TENSORGATE_PYTHON_NATIVE_REMOTES_H_
#define TENSORGATE_PYTHON_NATIVE_REMOTES_H_

#include <string>
#include <variant>

#include "python/native/bridge.h"
#include "tensorgate/remote.h"

namespace tensorgate::python {

// Where a model or a folder is.
using Place = std::variant<std::string, Remote>;

// Takes bytes or a Remote.
Place ToPlace(nb::handle place);

nb::object ToTuple(const RemoteReport& report);

void DefineRemotes(nb::module_& module);

}  // namespace tensorgate::python

#endif  // TENSORGATE_PYTHON_NATIVE_REMOTES_H_
