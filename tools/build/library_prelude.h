// Precompiled for every library file. Files still include what they use.
#ifndef TENSORGATE_TOOLS_BUILD_LIBRARY_PRELUDE_H_
#define TENSORGATE_TOOLS_BUILD_LIBRARY_PRELUDE_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#endif  // TENSORGATE_TOOLS_BUILD_LIBRARY_PRELUDE_H_
