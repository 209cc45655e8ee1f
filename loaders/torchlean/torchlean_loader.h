#ifndef TENSORGATE_LOADERS_TORCHLEAN_TORCHLEAN_LOADER_H_
#define TENSORGATE_LOADERS_TORCHLEAN_TORCHLEAN_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kTorchLeanFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_TORCHLEAN_TORCHLEAN_LOADER_H_
