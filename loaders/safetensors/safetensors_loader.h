#ifndef TENSORGATE_LOADERS_SAFETENSORS_SAFETENSORS_LOADER_H_
#define TENSORGATE_LOADERS_SAFETENSORS_SAFETENSORS_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kSafetensorsFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_SAFETENSORS_SAFETENSORS_LOADER_H_
