// The names that people know the entries of a Hugging Face cache by.
#ifndef TENSORGATE_CLI_CACHE_NAMES_H_
#define TENSORGATE_CLI_CACHE_NAMES_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tensorgate::cli {

// The pieces of CACHE/models--OWNER--NAME/snapshots/REVISION/FILE.
struct CacheName {
  std::string_view cache;  // With its slash.
  std::string repository;  // "OWNER/NAME"
  std::string_view revision;
  std::string_view file;  // With the slash before it.
};

// The outermost one, since a download may hold folders that imitate a cache.
std::optional<CacheName> FindCacheName(std::string_view path);

// "owner/name@revision/file" for a file in a cache, and otherwise the path. The
// steps between one of the `given` paths and the repository are kept.
std::string ShortPath(std::string_view path,
                      std::span<const std::string> given);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_CACHE_NAMES_H_
