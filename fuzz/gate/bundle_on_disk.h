// A bundle as a folder. A file that holds "->NAME" is made a link to NAME, and
// one that holds "/" a folder.
#ifndef TENSORGATE_FUZZ_GATE_BUNDLE_ON_DISK_H_
#define TENSORGATE_FUZZ_GATE_BUNDLE_ON_DISK_H_

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace tensorgate::fuzz {

using NamedFiles = std::map<std::string, std::string_view>;

// The first few that have plain names. The first of all gets `first_name`.
NamedFiles FilesOf(std::string_view bundle, const std::string& first_name);

// Makes the folder anew.
void WriteFolder(const std::filesystem::path& folder, const NamedFiles& files);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_GATE_BUNDLE_ON_DISK_H_
