#ifndef TENSORGATE_VALIDATORS_GGUF_CHAT_TEMPLATE_H_
#define TENSORGATE_VALIDATORS_GGUF_CHAT_TEMPLATE_H_

#include "base/findings.h"
#include "parsers/gguf/arrays.h"
#include "tensorgate/gguf.h"

namespace tensorgate {

// Reports and lints whatever chat templates `entry` holds.
void CheckChatTemplates(const GgufArrays& arrays, const GgufEntry& entry,
                        Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_GGUF_CHAT_TEMPLATE_H_
