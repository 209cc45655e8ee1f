#ifndef TENSORGATE_VALIDATORS_REMOTE_CODE_H_
#define TENSORGATE_VALIDATORS_REMOTE_CODE_H_

#include "base/findings.h"
#include "base/resolver.h"
#include "tensorgate/options.h"

namespace tensorgate {

// "python" or "config" for a file that loaders import or take the names of
// imports from; they go by its name. Empty for any other.
std::string_view RemoteCodeFormat(std::string_view path);

// Warns of a Python file that is not empty, and of a configuration that names
// code.
void CheckRemoteCode(const OpenedFile& file, const Limits& limits,
                     Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_REMOTE_CODE_H_
