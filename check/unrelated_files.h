#ifndef TENSORGATE_CHECK_UNRELATED_FILES_H_
#define TENSORGATE_CHECK_UNRELATED_FILES_H_

#include "check/entry.h"

namespace tensorgate {

// Editors and packages have files called config.json too, in dialects of their
// own. This takes back the findings that call a skipped file malformed, unless
// it lies where a model's loader would look for it. Other findings stay.
void ExcuseUnrelatedFiles(Listing& listing);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_UNRELATED_FILES_H_
