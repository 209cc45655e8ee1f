#ifndef TENSORGATE_LOADERS_FORMAT_H_
#define TENSORGATE_LOADERS_FORMAT_H_

#include <string_view>

#include "absl/status/status.h"
#include "base/source.h"
#include "loaders/load_context.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// What detection may look at.
struct Probe {
  static constexpr size_t kHeadBytes = 4096;

  // The first kHeadBytes, or all of a shorter file. Never empty.
  ByteSpan head;
  // For the rare format that must look further.
  const Source& source;
};

enum class Match {
  kNo,
  // Too damaged or too plain to be sure. Counts only if no format is sure and
  // the file has one of this format's extensions.
  kIfNamedSo,
  kYes,
};

// A row of the format table.
struct Format {
  // As reports give it.
  std::string_view name;
  // Separated by spaces, each with its dot; `*` stands for a variant. A file of
  // this format with another format's extension gets a warning. ".bin" belongs
  // to no format.
  std::string_view extensions;
  Match (*match)(const Probe& probe);
  // Adds the file's storages, tensors, details and findings. An error is one
  // more finding, and makes Open() fail whatever its rule.
  absl::Status (*load)(LoadContext& context, const Input& input);
  // Whether an index may name it.
  bool can_be_shard = false;
};

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_FORMAT_H_
