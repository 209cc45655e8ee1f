#ifndef TENSORGATE_OPTIONS_H_
#define TENSORGATE_OPTIONS_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tensorgate {

// What one model may cost. A file over a limit is `unchecked`.
struct Limits {
  // Memory for everything but tensor payloads. The threads of one call share
  // it.
  uint64_t max_memory_bytes = uint64_t{1} << 30;
  // A safetensors header or a shard index.
  uint64_t max_header_bytes = 100'000'000;
  uint64_t max_tensors = 2'000'000;
  uint64_t max_rank = 64;
  // Nesting of containers, messages and graphs.
  uint64_t max_depth = 1000;
  // Shards and data files.
  uint64_t max_files = 100'000;
  // How far compression, shared storage and zero strides may blow a model up
  // beyond kFreeExpansion times the size of its files.
  uint64_t max_expanded_bytes = uint64_t{4} << 30;
  // The bytes that one call may read, inflate, allocate and report, beyond
  // kFreeWork times the size of the files and four times what they decode to.
  uint64_t max_work_bytes = uint64_t{2} << 30;
  // A tensor's name.
  uint64_t max_name_bytes = 16 << 10;
};

inline constexpr uint64_t kFreeExpansion = 32;
inline constexpr uint64_t kFreeWork = 128;

struct LimitInfo {
  uint64_t Limits::* field;
  std::string_view name;  // As in Limits.
  std::string_view flag;  // As on the command line.
  std::string_view description;
};

std::span<const LimitInfo> AllLimits();

struct OpenOptions {
  Limits limits;
  // More folders that a symbolic link beside the model may lead beneath.
  std::vector<std::string> roots;
  // Accept ONNX external data that has several hard links.
  bool allow_hard_links = false;
  // Pickle globals to admit beyond the allow-list, as "module.name".
  std::vector<std::string> allow_globals;
  // Read only this subtree of a PyTorch checkpoint.
  std::optional<std::string> key;
  // Lower the rule `trailing-bytes` to a warning.
  bool ignore_trailing_bytes = false;
  // Threads for one large read or check. Zero chooses by the machine.
  unsigned threads = 0;
  // Accept the classes of the profiles, beyond the bare allow-list.
  bool profiles = true;
};

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_OPTIONS_H_
