#ifndef TENSORGATE_LOADERS_FORMAT_H_
#define TENSORGATE_LOADERS_FORMAT_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"
#include "containers/container.h"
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
  // For the rare format that only a name tells from another. May be empty.
  std::string_view path;
};

enum class Match {
  kNo,
  // Too damaged or too plain to be sure. Counts only if no format is sure and
  // the file has one of this format's extensions.
  kIfNamedSo,
  kYes,
};

// The other files that a model of a format may name.
enum class Parts : uint8_t {
  kNone,
  // Models in their own right, which its loader checks: shards.
  kListedModels,
  // The same, but found by a name like "model-00002-of-00005".
  kNumberedModels,
  // Bytes that its loader takes as they are, and does not identify.
  kRawData,
};

// A row of the format table. There are three kinds:
//
// - A format that is a whole file has `match` and `load`.
// - A container has `match` and `open`, and its `load_members` serves those in
//   which no other format is found.
// - A format in a container has `container`, `match_members` and
//   `load_members`.
struct Format {
  // As reports give it.
  std::string_view name;
  // Separated by spaces, each with its dot; `*` stands for a variant. A file of
  // this format with another format's extension gets a warning. ".bin" belongs
  // to no format.
  std::string_view extensions;
  Match (*match)(const Probe& probe) = nullptr;
  // Adds the file's storages, tensors, details and findings. An error is one
  // more finding, and makes Open() fail whatever its rule.
  absl::Status (*load)(LoadContext& context, const Input& input) = nullptr;

  absl::StatusOr<std::unique_ptr<Container>> (*open)(
      LoadContext& context, const Input& input, const Probe& probe) = nullptr;
  const Format* container = nullptr;
  // `members` is null for a ZIP archive that is too damaged to list them. A TAR
  // archive always gives those before its fault.
  Match (*match_members)(const Probe& probe, Container* members) = nullptr;
  absl::Status (*load_members)(LoadContext& context, const Input& input,
                               Container& members) = nullptr;
  ZipNames member_names = ZipNames::kExact;

  // Whether an index may name it.
  bool can_be_shard = false;
  // Without one, raw numbers can start like the format and then break its
  // rules.
  bool has_magic = true;
  // Whether its extension promises only the bytes that another file describes.
  bool is_raw_data = false;
  Parts parts = Parts::kNone;
  // Whether its real loader is handed every file with one of its extensions,
  // and may take all that `match` does not rule out. If such a file is detected
  // as something else, this reading is followed too.
  bool is_read_by_name = false;
  // For a model that goes by the name of its folder: the file in it to open.
  std::string_view name_in_folder;
  // Whether an index writes "a/b" for its tensor "a.b".
  bool is_indexed_with_slashes = false;

  bool is_in_container() const { return load_members != nullptr; }
};

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_FORMAT_H_
