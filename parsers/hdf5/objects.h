// The objects of an HDF5 file: groups, datasets and named datatypes.
#ifndef TENSORGATE_PARSERS_HDF5_OBJECTS_H_
#define TENSORGATE_PARSERS_HDF5_OBJECTS_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/layout.h"
#include "parsers/hdf5/datatype.h"
#include "parsers/hdf5/heaps.h"
#include "parsers/hdf5/messages.h"
#include "parsers/hdf5/space.h"
#include "parsers/hdf5/tree.h"

namespace tensorgate::hdf5 {

// A key of a group's B-tree, and how many of the group's links lie before it.
struct GroupKey {
  std::string_view name;
  size_t links_before;
};

// What the messages in one header claim. They need not fit together.
struct Object {
  const Attribute* FindAttribute(std::string_view name) const;

  // In the file, of its header.
  uint64_t offset = 0;
  // The first structure in it that is not read. The rest is then incomplete.
  absl::Status not_read;
  std::vector<Attribute> attributes;

  // A group has either a symbol table, or link info and link messages.
  std::optional<SymbolTable> symbol_table;
  std::vector<GroupKey> keys;
  bool has_link_info = false;
  bool has_link_messages = false;
  std::vector<Link> links;

  std::optional<Datatype> type;
  std::optional<Dataspace> space;
  std::optional<DataLayout> layout;
  Tree chunks;
  std::vector<Filter> filters;
  std::optional<ByteSpan> fill;
  ByteSpan old_fill;
  std::optional<std::string_view> external_file;
};

// Every object that hard links lead to, once, with the root first.
using Objects = std::deque<Object>;

// The result points into the space's arena.
absl::StatusOr<Objects> ParseObjects(Space& space, StringReader& strings);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_PARSERS_HDF5_OBJECTS_H_
