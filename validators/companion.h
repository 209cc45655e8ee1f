// The files beside a model that loaders import, render or take paths from.
#ifndef TENSORGATE_VALIDATORS_COMPANION_H_
#define TENSORGATE_VALIDATORS_COMPANION_H_

#include <string_view>

#include "base/findings.h"
#include "base/opened_file.h"
#include "tensorgate/options.h"

namespace tensorgate {

// "python", "native", "config" or "template" for such a file; loaders go by its
// name. Empty for any other.
std::string_view CompanionFormat(std::string_view path);

void CheckCompanion(const OpenedFile& file, const Limits& limits,
                    Findings& findings);

// Whether a ".pth" file is Python's list of folders to import from, and neither
// a checkpoint nor the error message that a download left in place of one.
bool IsPythonPathFile(std::string_view path, std::string_view text);

// Python runs the lines of such a file that start with "import".
void CheckPythonPathFile(std::string_view text, Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_COMPANION_H_
