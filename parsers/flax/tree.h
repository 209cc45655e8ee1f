#ifndef TENSORGATE_PARSERS_FLAX_TREE_H_
#define TENSORGATE_PARSERS_FLAX_TREE_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/layout.h"
#include "base/source.h"
#include "parsers/flax/msgpack.h"

namespace tensorgate::flax {

inline constexpr int8_t kComplexExtension = 2;

// A NumPy array or scalar, as the file claims it.
struct Array {
  Shape shape;
  // NumPy's name, such as "float32".
  std::string_view dtype;
  uint64_t data_offset = 0;
  uint64_t data_length = 0;
};

struct Node {
  Token token;
  uint64_t offset = 0;
  // A string's content. Bytes are left unread.
  std::string_view text;
  std::unique_ptr<Array> array;
  // A list's items, a map's keys and values in turn, or the two parts of a
  // complex number.
  std::vector<Node> items;
};

struct Tree {
  Node root;
  // Where the root ends.
  uint64_t end = 0;
};

// Reads everything but the data of arrays. The texts are kept in `arena`.
absl::StatusOr<Tree> ParseTree(const Source& source, Arena& arena,
                               Budget& budget);

// Whether a string stands for an array that Flax or Orbax keeps in TensorStore.
bool IsPlaceholder(std::string_view text);

// Whether the source is well-formed as far as a first array or placeholder, or
// for so long that we stop looking.
bool LeadsToArray(const Source& source);

}  // namespace tensorgate::flax

#endif  // TENSORGATE_PARSERS_FLAX_TREE_H_
