// Files in a folder or an archive that only look like models. Each of these
// lowers a verdict, so each first makes sure that no loader can do anything
// with the file. `scan` pays for that, and is told nothing.
#ifndef TENSORGATE_LOADERS_NOT_MODELS_H_
#define TENSORGATE_LOADERS_NOT_MODELS_H_

#include <optional>
#include <string_view>

#include "base/findings.h"
#include "base/opened_file.h"
#include "base/scan_context.h"
#include "loaders/load_context.h"
#include "tensorgate/rule.h"

namespace tensorgate {

// Whether a rule says no more than that there is no model here.
bool SaysNoModel(const Rule& rule);

// Whether the result alone shows that a file of this name needs no verdict.
bool IsPlainlyNoModel(std::string_view path, const Outcome& result);

// What is still to be said of a file that is no model.
struct NoModel {
  Findings findings;
  // For the report, if it is code.
  std::string_view format;
};
// For a file that is not `ok`: a list of words, Python's ".pth" file, or the
// attributes that macOS keeps. Empty for any other.
std::optional<NoModel> AsNoModel(const ScanContext& scan,
                                 const OpenedFile& file,
                                 const FileReport& report);

// The attributes of NAME, which macOS keeps in "._NAME".
bool IsAppleDouble(const ScanContext& scan, const OpenedFile& file);

// Whether a file that a model names as its data is nothing else.
bool IsRawData(const ScanContext& scan, const OpenedFile& file,
               const Outcome& result);

// Whether a rule is about what a shard may do to a loader that is handed it
// alone, and not about the model that it is part of.
bool IsOfAnotherLoader(const Rule& rule);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NOT_MODELS_H_
