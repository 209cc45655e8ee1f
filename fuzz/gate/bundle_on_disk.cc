#include "fuzz/gate/bundle_on_disk.h"

#include <algorithm>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "fuzz/bundle.h"

namespace tensorgate::fuzz {
namespace {

namespace fs = std::filesystem;

bool IsPlainFileName(std::string_view name) {
  return !name.empty() && name.size() < 64 && name != "." && name != ".." &&
         std::ranges::all_of(
             name,
             [](char c) {
               return absl::ascii_isalnum(c) || c == '.' || c == '_' ||
                      c == '-';
             });
}

void Create(const fs::path& path, std::string_view bytes) {
  std::string_view target = bytes;
  if (absl::ConsumePrefix(&target, "->") &&
      (IsPlainFileName(target) || target == "..")) {
    fs::create_symlink(target, path);
  } else if (bytes == "/") {
    fs::create_directory(path);
  } else {
    std::ofstream(path, std::ios::binary) << bytes;
  }
}

}  // namespace

NamedFiles FilesOf(std::string_view bundle, const std::string& first_name) {
  constexpr size_t kMostFiles = 6;
  NamedFiles files;
  for (auto [name, bytes] : FilesOfBundle(bundle)) {
    if (files.empty()) name = first_name;
    if (IsPlainFileName(name) && files.size() < kMostFiles)
      files.emplace(name, bytes);
  }
  if (!files.empty() && files[first_name].empty()) files.erase(first_name);
  return files;
}

void WriteFolder(const fs::path& folder, const NamedFiles& files) {
  fs::remove_all(folder);
  fs::create_directories(folder);
  for (const auto& [name, bytes] : files) Create(folder / name, bytes);
}

}  // namespace tensorgate::fuzz
