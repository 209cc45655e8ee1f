// One view of what an object holds, however its pickle built it.
#ifndef TENSORGATE_OBJECTS_CONTENTS_H_
#define TENSORGATE_OBJECTS_CONTENTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/huge_pages.h"
#include "objects/checkpoint.h"
#include "parsers/pickle/graph.h"

namespace tensorgate::objects {

struct KeyValue {
  Ref key;
  Ref value;
};

// Every Ref is resolved. A repeated key keeps its first place and last value.
struct Contents {
  // Of a foreign object, what its class was called with.
  std::vector<Ref> arguments;
  LargeVector<Ref> items;
  std::vector<KeyValue> entries;
  std::vector<KeyValue> attributes;
  // Of a foreign object, a state that is not a dict of attributes.
  std::optional<Ref> state;
  // What gathering them cost, in items and in words of their keys.
  uint64_t steps = 0;
};

Contents ContentsOf(const Checkpoint& checkpoint, Ref ref);

// A torch tensor, a storage or a numeric NumPy array.
bool IsTensor(const Checkpoint& checkpoint, Ref ref);
bool IsDict(const Checkpoint& checkpoint, Ref ref);
// An instance of an unlisted class or a profile's, or of whatever a misused
// call would give.
bool IsOpaque(const Checkpoint& checkpoint, Ref ref);

// "module.name" of a global or of a call's class. Empty if that is computed.
std::string ClassName(const Checkpoint& checkpoint, Ref ref);

std::optional<Ref> FindAttribute(const Checkpoint& checkpoint,
                                 const Contents& contents,
                                 std::string_view name);

// The attributes that do not repeat an entry. A dict that allows `d.key` often
// stores each item both ways.
std::vector<KeyValue> DistinctAttributes(const Checkpoint& checkpoint,
                                         const Contents& contents);

// The dicts of an nn.Module that its state_dict() is made from, in its order.
inline constexpr std::string_view kModuleParts[] = {"_parameters", "_buffers",
                                                    "_modules"};

// Whether these are the contents of an nn.Module.
bool IsModule(const Checkpoint& checkpoint, const Contents& contents);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_CONTENTS_H_
