// Formats that are recognized and not read, so that a folder's check calls them
// `unchecked` by name and does not skip them.
#ifndef TENSORGATE_LOADERS_UNREAD_FORMATS_H_
#define TENSORGATE_LOADERS_UNREAD_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kExecuTorchFormat;
extern const Format kOrtFormat;
extern const Format kGgmlFormat;
extern const Format kCaffeFormat;
extern const Format kMnnFormat;
extern const Format kNcnnFormat;
extern const Format kOrbaxFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_UNREAD_FORMATS_H_
