// What the parser of the command line can say of itself.
#ifndef TENSORGATE_CLI_PARSER_USAGE_H_
#define TENSORGATE_CLI_PARSER_USAGE_H_

#include <string>

#include "CLI/CLI.hpp"
#include "cli/usage.h"

namespace tensorgate::cli {

Usage UsageOf(const CLI::App& app);

// For a usage error, with a suggestion if a command or a flag was mistyped.
std::string FailureMessage(const CLI::App* app, const CLI::Error& error);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_PARSER_USAGE_H_
