// The JSON files that transformers, diffusers, peft and sentence-transformers
// read from a model's folder.
#ifndef TENSORGATE_VALIDATORS_CONFIGURATION_H_
#define TENSORGATE_VALIDATORS_CONFIGURATION_H_

#include <string_view>

#include "base/findings.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Whether a loader would read the file as settings. Only its name decides that.
bool IsConfiguration(std::string_view path);

// Whether a loader asks for this very name and parses the file as JSON. Other
// programs have files like tsconfig.json, which need not be well-formed.
bool IsLoadedAsJson(std::string_view path);

// Reports the code, paths and chat templates that it names.
void CheckConfiguration(std::string_view path, ByteSpan json,
                        Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_CONFIGURATION_H_
