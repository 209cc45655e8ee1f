// The files beside a model that loaders import, parse or render.
#ifndef TENSORGATE_VALIDATORS_COMPANION_H_
#define TENSORGATE_VALIDATORS_COMPANION_H_

#include <span>
#include <string>
#include <string_view>

#include "base/findings.h"
#include "base/opened_file.h"
#include "tensorgate/options.h"

namespace tensorgate {

// "python", "native", "script", "config", "tokenizer" or "template" for a file
// that is one by its name. Empty for any other.
std::string_view CompanionFormat(std::string_view path);

// Checks a file that is such by its name or, for programs and SentencePiece
// models, by its first bytes. Returns the format; empty for any other file.
std::string_view CheckCompanion(
    const OpenedFile& file, const Limits& limits, Findings& findings,
    std::span<const std::string> allow_globals = {});

// Whether a ".pth" file is Python's list of folders to import from, and neither
// a checkpoint nor the error message that a download left in place of one.
bool IsPythonPathFile(std::string_view path, std::string_view text);

// Python runs the lines of such a file that start with "import".
void CheckPythonPathFile(std::string_view text, Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_COMPANION_H_
