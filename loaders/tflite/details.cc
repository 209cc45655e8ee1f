// Scales and strings have no tensor to carry them, so they are metadata, which
// a conversion keeps. Only so many are read; the lists after that are marked as
// shortened, and a conversion then warns.

#include "loaders/tflite/details.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/flatbuffers/reader.h"
#include "parsers/tflite/schema.h"

namespace tensorgate::tflite {
namespace {

// The memory for the items of such lists: about 300,000 numbers.
constexpr uint64_t kListBytes = 12 << 20;
// For a small map with its keys.
constexpr uint64_t kBytesPerEntry = 1 << 10;

// Its depth is that of what Describer makes.
Value Shorten(const Value& value, size_t max_list_items) {
  if (const auto* list = value.get<Value::List>()) {
    const auto kept = Prefix(list->items, max_list_items);
    Value::List copy{.omitted =
                         list->omitted + list->items.size() - kept.size()};
    copy.items.reserve(kept.size());
    for (const Value& item : kept) copy.items.push_back(item);
    return copy;
  }
  const auto* map = value.get<Value::Map>();
  if (map == nullptr) return value;
  Value::Map copy;
  for (const auto& [key, item] : *map)
    copy.emplace_back(key, Shorten(item, max_list_items));
  return copy;
}

class Details final : public FormatDetails {
 public:
  explicit Details(Value::Map whole) : whole_(std::move(whole)) {}

  Value::Map Metadata(size_t max_list_items) const override {
    return std::get<Value::Map>(Shorten(whole_, max_list_items).data);
  }

  Value::Map Operators() const override {
    const auto described = std::ranges::find(
        *whole_.get<Value::Map>(), "operators", &Value::Map::value_type::first);
    return *described->second.get<Value::Map>();
  }

 private:
  Value whole_;
};

class Describer {
 public:
  Describer(const ModelClaims& claims, const Source& source, Budget& budget)
      : claims_(claims), in_(source), budget_(budget) {}

  absl::StatusOr<Value::Map> Run(std::span<const Constant> constants,
                                 std::span<const std::string> files) {
    const Subgraph& main = claims_.subgraphs[0];
    for (const Constant& constant : constants)
      names_[constant.tensor] = constant.name;
    Value::Map map;
    if (!claims_.description.empty())
      map.emplace_back("description", claims_.description);
    map.emplace_back("subgraphs", uint64_t{claims_.subgraphs.size()});
    map.emplace_back("inputs", Interface(main, main.inputs));
    map.emplace_back("outputs", Interface(main, main.outputs));
    map.emplace_back("operators", OperatorCounts());
    Value::List signatures{};
    for (const Signature& signature : claims_.signatures)
      signatures.items.emplace_back(signature.key);
    AddList(map, "signatures", std::move(signatures));
    AddMap(map, "metadata", Entries());
    AddList(map, "associated_files", {{files.begin(), files.end()}, 0});

    Value::Map quantization;
    Value::Map strings;
    for (const Constant& constant : constants) {
      const TensorInfo& tensor = *constant.tensor;
      AddMap(quantization, constant.name, Scales(*constant.subgraph, tensor));
      if (constant.layout.dtype == DType::kString && !tensor.sparsity &&
          constant.external == nullptr)
        AddList(strings, constant.name, Strings(constant));
    }
    AddMap(map, "quantization", std::move(quantization));
    AddMap(map, "string_tensors", std::move(strings));
    RETURN_IF_ERROR(in_.status());
    return map;
  }

 private:
  // Pays for what is kept, and for the copy that Metadata() makes.
  bool Pay(uint64_t bytes) {
    if (in_.ok()) in_.Update(budget_.Charge(2 * bytes, "memory for metadata"));
    return in_.ok();
  }

  // Whether there is still room for an item of a long list.
  bool HasRoom(uint64_t bytes) {
    if (bytes > room_) return false;
    room_ -= bytes;
    return Pay(bytes);
  }

  void AddMap(Value::Map& map, std::string_view key, Value::Map value) {
    if (!value.empty() && Pay(kBytesPerEntry + key.size()))
      map.emplace_back(key, std::move(value));
  }
  void AddList(Value::Map& map, std::string_view key, Value::List value) {
    if (value.items.size() + value.omitted > 0 &&
        Pay(kBytesPerEntry + key.size()))
      map.emplace_back(key, std::move(value));
  }

  Value::List Integers(const Indexes& numbers) {
    Value::List list{};
    if (!Pay(numbers.size() * sizeof(Value))) return list;
    list.items.reserve(numbers.size());
    for (const int64_t number : numbers) list.items.emplace_back(number);
    return list;
  }

  // Reads nothing if there is no room, or once a limit has stopped the reader.
  // Numbers that are all equal may be given as one.
  template <typename Stored, typename Shown>
  Value::List Numbers(const Vector& vector, bool may_merge) {
    const uint64_t least = may_merge ? vector.count * sizeof(Stored)
                                     : vector.count * sizeof(Value);
    std::vector<Stored> numbers(in_.ok() && least <= room_ ? vector.count : 0);
    in_.Copy(vector.offset,
             {reinterpret_cast<uint8_t*>(numbers.data()),
              numbers.size() * sizeof(Stored)},
             "a vector");
    if (may_merge && numbers.size() > 1 &&
        std::ranges::min(numbers) == std::ranges::max(numbers))
      numbers.resize(1);
    if (numbers.empty() || !HasRoom(numbers.size() * sizeof(Value)))
      return {.omitted = vector.count};
    Value::List list{};
    list.items.reserve(numbers.size());
    for (const Shown number : numbers) list.items.emplace_back(number);
    return list;
  }

  std::string_view NameOf(const TensorInfo& tensor) {
    const auto found = names_.find(&tensor);
    const std::string_view name =
        found != names_.end() ? found->second : tensor.name;
    return Pay(name.size()) ? name : "";
  }

  Value::Map Scales(const Subgraph& subgraph, const TensorInfo& tensor) {
    const Quantization& q = tensor.quantization;
    Value::Map map;
    if (q.names_tensors()) {
      map.emplace_back("scale_tensor",
                       NameOf(subgraph.tensors[q.scale_tensor]));
      if (q.zero_point_tensor >= 0) {
        map.emplace_back("zero_point_tensor",
                         NameOf(subgraph.tensors[q.zero_point_tensor]));
      }
      map.emplace_back("block_size", int64_t{q.block_size});
      const bool is_blockwise = q.details == Quantization::kBlockwise;
      if (is_blockwise) map.emplace_back("axis", int64_t{q.axis});
      AddList(map, is_blockwise ? "block_shape" : "axes",
              Integers(q.dimensions));
    } else if (q.details != Quantization::kNone) {
      // Only the kernel knows what these parameters mean.
      map.emplace_back("custom", Value::List{.omitted = 1});
    } else if (q.scales.count > 0) {
      map.emplace_back("scale",
                       Numbers<float, double>(q.scales, /*may_merge=*/false));
      map.emplace_back("zero_point", Numbers<int64_t, int64_t>(
                                         q.zero_points, /*may_merge=*/true));
      if (q.scales.count > 1)
        map.emplace_back("axis",
                         int64_t{tensor.shape.size() == 1 ? 0 : q.axis});
    }
    return map;
  }

  Value::List Strings(const Constant& constant) {
    const Vector ends{constant.offset + sizeof(int32_t), 0, sizeof(int32_t)};
    Value::List list{.omitted = Product(constant.layout.shape).Saturated()};
    for (uint64_t i = 0; list.omitted > 0; ++i, --list.omitted) {
      const uint64_t start = in_.Unsigned(ends, i);
      const uint32_t length =
          static_cast<uint32_t>(in_.Unsigned(ends, i + 1) - start);
      if (!HasRoom(2 * sizeof(Value) + length)) break;
      list.items.emplace_back(in_.Text({constant.offset + start, length}));
    }
    return list;
  }

  Value::List Interface(const Subgraph& subgraph, const Indexes& indexes) {
    Value::List list{};
    for (const int32_t index : indexes) {
      if (!Pay(kBytesPerEntry)) break;
      const TensorInfo& tensor = subgraph.tensors[index];
      Value::Map map = {{"name", NameOf(tensor)},
                        {"type", TypeName(tensor.type)},
                        {"shape", Integers(tensor.shape_signature.empty()
                                               ? tensor.shape
                                               : tensor.shape_signature)}};
      AddMap(map, "quantization", Scales(subgraph, tensor));
      list.items.emplace_back(std::move(map));
    }
    return list;
  }

  Value::Map OperatorCounts() {
    std::vector<uint64_t> uses(claims_.codes.size());
    for (const Subgraph& subgraph : claims_.subgraphs) {
      for (const Operator& op : subgraph.operators) ++uses[op.code];
    }
    std::map<std::string, uint64_t> by_name;
    for (size_t i = 0; i < uses.size(); ++i) {
      const OperatorCode& code = claims_.codes[i];
      if (uses[i] == 0 || !Pay(kBytesPerEntry + code.custom_name.size()))
        continue;
      std::string name(code.is_custom ? code.custom_name
                                      : BuiltinName(code.builtin));
      by_name[name.empty() ? absl::StrCat(code.builtin) : name] += uses[i];
    }
    return {by_name.begin(), by_name.end()};
  }

  // Most entries are FlatBuffers of other schemas, and are given by their size.
  // As in the interpreter, the last of a name counts.
  Value::Map Entries() {
    constexpr uint64_t kLongestText = 256;
    std::map<std::string, Value> by_name;
    for (const NamedIndex& entry : claims_.metadata) {
      if (!Pay(kBytesPerEntry + entry.name.size())) break;
      const Vector& data = claims_.buffers[entry.index].bytes();
      std::string text = data.count <= kLongestText ? in_.Text(data) : "";
      text.resize(text.find_last_not_of('\0') + 1);
      const bool is_text =
          !text.empty() && std::ranges::all_of(text, [](char c) {
            return c >= ' ' && c <= '~';
          });
      by_name[entry.name] = is_text ? Value(std::move(text))
                                    : Value(Value::Map{{"bytes", data.count}});
    }
    return {by_name.begin(), by_name.end()};
  }

  const ModelClaims& claims_;
  flatbuffers::Reader in_;
  Budget& budget_;
  uint64_t room_ = kListBytes;
  absl::flat_hash_map<const TensorInfo*, std::string_view> names_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FormatDetails>> Describe(
    const ModelClaims& claims, std::span<const Constant> constants,
    std::span<const std::string> associated_files, const Source& source,
    Budget& budget) {
  ASSIGN_OR_RETURN(
      Value::Map whole,
      Describer(claims, source, budget).Run(constants, associated_files));
  return std::make_unique<Details>(std::move(whole));
}

}  // namespace tensorgate::tflite
