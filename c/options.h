// The C structs of options, as those of the library. Any may be null.
#ifndef TENSORGATE_C_OPTIONS_H_
#define TENSORGATE_C_OPTIONS_H_

#include <optional>

#include "absl/status/status.h"
#include "tensorgate/c_api.h"
#include "tensorgate/check.h"
#include "tensorgate/convert.h"

namespace tensorgate::c {

absl::Status Translate(const tensorgate_open_options* given, OpenOptions& out);
absl::Status Translate(const tensorgate_check_options* given,
                       CheckOptions& out);
absl::Status Translate(const tensorgate_convert_options* given,
                       ConvertOptions& out);
absl::Status Translate(const char* dtype, std::optional<DType>& out);

}  // namespace tensorgate::c

#endif  // TENSORGATE_C_OPTIONS_H_
