// What tests of whole models share.
#ifndef TENSORGATE_TESTS_SUPPORT_SUPPORT_H_
#define TENSORGATE_TESTS_SUPPORT_SUPPORT_H_

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/check.h"
#include "tensorgate/model.h"

namespace tensorgate::test {

// The value, or an exception that fails the test with the status.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

// The id of the rule that a status failed under; "ok" or "no rule" otherwise.
std::string RuleId(const absl::Status& status);
// The rule of each finding, in order.
std::vector<std::string> RuleIds(const FileReport& report);

// The bytes of some numbers.
template <typename T>
std::string Pack(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()),
          values.size() * sizeof(T)};
}

std::string ReadBytes(const Tensor& tensor);

template <typename T>
std::vector<T> ReadValues(const Tensor& tensor, DType dtype) {
  const Buffer buffer = Must(tensor.ReadAs(dtype));
  return {buffer.as<T>().begin(), buffer.as<T>().end()};
}

// Every tensor's name with "DTYPE [shape] bytes", to compare whole models.
std::map<std::string, std::string> Contents(const Model& model);

// Open() and Check() for a file, or a bundle of files (fuzz/bundle.h), in
// memory.
absl::StatusOr<Model> OpenString(std::string bytes,
                                 const OpenOptions& options = {},
                                 std::string_view name = "model");
FileReport CheckString(std::string_view bytes, const OpenOptions& options = {},
                       std::string_view name = "model");

// A safetensors file from its JSON and its payload.
std::string SafetensorsFile(std::string_view header,
                            std::string_view payload = "");

std::string ReadFile(const std::filesystem::path& path);

// A named file of the corpus, which the test has as its data.
struct Seed {
  std::string name;
  std::string bytes;
};
// Those whose names start with `prefix`, and never none.
std::vector<Seed> Seeds(std::string_view prefix = "");

// A fresh folder that is removed at the end of the test.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  std::string operator/(std::string_view name) const { return root_ / name; }
  // These make the folders on the way, and return the path.
  std::string Write(std::string_view name, std::string_view bytes) const;
  std::string Link(std::string_view name, std::string_view target) const;
  // Everything below the folder but folders, relative and sorted.
  std::vector<std::string> List() const;

 private:
  std::filesystem::path root_;
};

}  // namespace tensorgate::test

#endif  // TENSORGATE_TESTS_SUPPORT_SUPPORT_H_
