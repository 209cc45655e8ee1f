// What follows a TFLite model in its file.
#ifndef TENSORGATE_LOADERS_TFLITE_TAIL_H_
#define TENSORGATE_LOADERS_TFLITE_TAIL_H_

#include <cstdint>
#include <string>
#include <vector>

#include "loaders/load_context.h"

namespace tensorgate::tflite {

// Checks the ZIP archive of associated files, if the file ends in one, and
// returns its members' paths. Reports other bytes after `model_end`.
std::vector<std::string> CheckTail(LoadContext& context, const Input& input,
                                   uint64_t model_end);

}  // namespace tensorgate::tflite

#endif  // TENSORGATE_LOADERS_TFLITE_TAIL_H_
