#ifndef TENSORGATE_BASE_STATUS_MACROS_H_
#define TENSORGATE_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define RETURN_IF_ERROR(expression)                                       \
  do {                                                                    \
    if (absl::Status status_of_call = (expression); !status_of_call.ok()) \
        [[unlikely]]                                                      \
      return status_of_call;                                              \
  } while (false)

#define TENSORGATE_JOIN_TOKENS(a, b) a##b
#define TENSORGATE_JOIN(a, b) TENSORGATE_JOIN_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define TENSORGATE_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                                   \
  if (!result.ok()) [[unlikely]]                                \
    return std::move(result).status();                          \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define ASSIGN_OR_RETURN(target, expression)                              \
  TENSORGATE_ASSIGN_OR_RETURN(TENSORGATE_JOIN(result_of_line_, __LINE__), \
                              target, expression)

#endif  // TENSORGATE_BASE_STATUS_MACROS_H_
