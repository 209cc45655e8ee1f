// Files in a folder that only look like models. Each of these lowers a verdict,
// so each first makes sure that no loader can do anything with the file.
#ifndef TENSORGATE_LOADERS_NOT_MODELS_H_
#define TENSORGATE_LOADERS_NOT_MODELS_H_

#include <optional>
#include <string>

#include "base/opened_file.h"
#include "tensorgate/options.h"
#include "tensorgate/report.h"
#include "validators/pickle/reach.h"

namespace tensorgate {

// Whether the report says no more than that there is no model here.
bool FoundNoModel(const FileReport& report);

// Whether a file that a model names as its data is nothing else. Raw numbers
// can start like a format that has no magic, and then break its rules.
bool IsRawData(const OpenedFile& file, const FileReport& report,
               const OpenOptions& options);

// The attributes of NAME, which macOS keeps in "._NAME".
bool IsAppleDouble(const OpenedFile& file, const OpenOptions& options);

// A list of labels that starts "cat\ndog\n" is an import to an unpickler. If
// the file is text and no more than that, says how far an unpickler gets.
std::optional<pickle::Reach> AsPlainText(const OpenedFile& file,
                                         const FileReport& report,
                                         const OpenOptions& options);

// The text of a ".pth" file that is Python's, and not PyTorch's.
std::optional<std::string> AsPythonPathFile(const OpenedFile& file,
                                            const FileReport& report,
                                            const OpenOptions& options);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NOT_MODELS_H_
