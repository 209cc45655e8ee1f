#include "tests/support/support.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <memory>

#include "absl/strings/str_cat.h"
#include "fuzz/bundle.h"
#include "gtest/gtest.h"
#include "loaders/load.h"
#include "tensorgate/text.h"

namespace tensorgate::test {

namespace fs = std::filesystem;

std::string RuleId(const absl::Status& status) {
  if (status.ok()) return "ok";
  return RuleOf(status) != nullptr ? std::string(RuleOf(status)->id)
                                   : "no rule";
}

std::vector<std::string> RuleIds(const FileReport& report) {
  std::vector<std::string> ids;
  ids.reserve(report.findings.size());
  for (const Finding& finding : report.findings)
    ids.emplace_back(finding.rule->id);
  return ids;
}

std::string ReadBytes(const Tensor& tensor) {
  const Buffer buffer = Must(tensor.Read());
  return std::string(AsText(buffer.bytes()));
}

std::map<std::string, std::string> Contents(const Model& model) {
  std::map<std::string, std::string> contents;
  for (const Tensor& tensor : model.tensors()) {
    contents[std::string(tensor.name())] = absl::StrCat(
        tensor.dtype(), " ", ShapeText(tensor.shape()), " ", ReadBytes(tensor));
  }
  return contents;
}

absl::StatusOr<Model> OpenString(std::string bytes, const OpenOptions& options,
                                 std::string_view name) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  const fuzz::Bundle bundle = fuzz::SplitBundle(AsBytes(*owner), name, owner);
  return Load(bundle.main, bundle.siblings, options).model;
}

FileReport CheckString(std::string_view bytes, const OpenOptions& options,
                       std::string_view name) {
  return fuzz::LoadBundle(AsBytes(bytes), name, options, /*check=*/true).report;
}

std::string SafetensorsFile(std::string_view header, std::string_view payload) {
  return absl::StrCat(Pack<uint64_t>({header.size()}), header, payload);
}

std::string ReadFile(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<Seed> Seeds(std::string_view prefix) {
  std::vector<Seed> seeds;
  for (const auto& folder : std::filesystem::directory_iterator("corpus")) {
    if (!folder.is_directory()) continue;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      std::string name = entry.path().filename();
      if (entry.is_regular_file() && name.starts_with(prefix))
        seeds.push_back({std::move(name), ReadFile(entry)});
    }
  }
  if (seeds.empty()) throw std::runtime_error("the corpus is missing");
  return seeds;
}

TempFolder::TempFolder() {
  std::string pattern = testing::TempDir() + "XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), pattern);
  root_ = fs::canonical(pattern);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string TempFolder::Write(std::string_view name,
                              std::string_view bytes) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << bytes;
  return root_ / name;
}

std::string TempFolder::Link(std::string_view name,
                             std::string_view target) const {
  fs::create_directories((root_ / name).parent_path());
  fs::create_symlink(target, root_ / name);
  return root_ / name;
}

std::vector<std::string> TempFolder::List() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(root_)) {
    if (entry.is_symlink() || !entry.is_directory())
      names.push_back(entry.path().lexically_relative(root_));
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace tensorgate::test
