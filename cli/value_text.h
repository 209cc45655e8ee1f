// Metadata as short text that is safe to print.
#ifndef TENSORGATE_CLI_VALUE_TEXT_H_
#define TENSORGATE_CLI_VALUE_TEXT_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "tensorgate/value.h"

namespace tensorgate::cli {

// A string in quotes and anything else as JSON, cut after about `max_bytes`.
std::string ValueText(const Value& value, size_t max_bytes);

std::string KeyText(std::string_view key, bool full = false);

// Whether it is, or holds, a list that lacks some of its items.
bool IsShortened(const Value& value);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_VALUE_TEXT_H_
