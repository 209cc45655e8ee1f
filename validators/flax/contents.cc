// Finds the arrays that flax.serialization.msgpack_restore would return.
//
// Nothing that Flax itself reads names code or a path. The checks here make
// sure that we see the same arrays, and that the file is not meant for one of
// the loaders that build on the format.
#include "validators/flax/contents.h"

#include <optional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/flax.h"
#include "base/rules/safetensors.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/layout.h"

namespace tensorgate::flax {
namespace {

using Kind = Token::Kind;

constexpr std::string_view kChunkedKey = "__msgpack_chunked_array__";

// clang-format off
constexpr std::pair<std::string_view, DType> kTypes[] = {
    {"float32", DType::kF32}, {"bfloat16", DType::kBF16},
    {"float16", DType::kF16}, {"float64", DType::kF64}, {"bool", DType::kBool},
    {"int8", DType::kI8}, {"int16", DType::kI16}, {"int32", DType::kI32},
    {"int64", DType::kI64}, {"uint8", DType::kU8}, {"uint16", DType::kU16},
    {"uint32", DType::kU32}, {"uint64", DType::kU64},
    {"complex64", DType::kC64}, {"complex128", DType::kC128},
    {"float8_e4m3fn", DType::kF8E4M3}, {"float8_e5m2", DType::kF8E5M2},
    {"float8_e4m3fnuz", DType::kF8E4M3Fnuz},
    {"float8_e5m2fnuz", DType::kF8E5M2Fnuz},
    {"float8_e8m0fnu", DType::kF8E8M0}};
// clang-format on

absl::StatusOr<DType> CheckArray(std::string_view type, const Shape& shape,
                                 uint64_t length) {
  for (const auto& [name, dtype] : kTypes) {
    if (name != type) continue;
    RETURN_IF_ERROR(ValidateByteLength(dtype, shape, length));
    return dtype;
  }
  return Fault(rules::kUnsupportedDType,
               absl::StrCat("the type ", Quote(type), " is not known"));
}

// The value under a string, or null.
const Node* Find(const Node& map, std::string_view key) {
  if (map.token.kind != Kind::kMap) return nullptr;
  for (size_t i = 0; i < map.items.size(); i += 2) {
    if (map.items[i].text == key) return &map.items[i + 1];
  }
  return nullptr;
}

// Flax writes a tuple as a map with the keys "0", "1" and so on.
std::optional<std::vector<const Node*>> AsTuple(const Node* map) {
  if (map == nullptr || map->token.kind != Kind::kMap) return std::nullopt;
  std::vector<const Node*> items;
  for (size_t i = 0; i < map->items.size(); i += 2) {
    if (map->items[i].text != absl::StrCat(i / 2)) return std::nullopt;
    items.push_back(&map->items[i + 1]);
  }
  return items;
}

// An array of over a gigabyte is its shape and a tuple of flat chunks. Flax
// passes over any other key, and NumPy would cast chunks of several types.
std::optional<NamedArray> AsChunked(const Node& map) {
  const auto sizes = AsTuple(Find(map, "shape"));
  const auto chunks = AsTuple(Find(map, "chunks"));
  if (map.token.number != 3 || !sizes || !chunks || chunks->empty() ||
      Find(map, kChunkedKey)->token.kind != Kind::kBool)
    return std::nullopt;
  NamedArray whole;
  for (const Node* size : *sizes) {
    if (size->token.kind != Kind::kUnsigned) return std::nullopt;
    whole.shape.push_back(size->token.number);
  }
  uint64_t length = 0;
  absl::Status fault;
  for (const Node* node : *chunks) {
    const Array* chunk = node->array.get();
    if (chunk == nullptr || chunk->shape.size() != 1 ||
        chunk->dtype != chunks->front()->array->dtype)
      return std::nullopt;
    fault.Update(
        CheckArray(chunk->dtype, chunk->shape, chunk->data_length).status());
    length += chunk->data_length;
    whole.chunks.push_back(chunk);
  }
  whole.dtype = CheckArray(whole.chunks.front()->dtype, whole.shape, length);
  if (!fault.ok()) whole.dtype = fault;
  return whole;
}

// Why another library would make more of this value than Flax. Empty if none
// would.
std::string ForeignMeaning(const Node& node) {
  const Token& token = node.token;
  if (token.kind == Kind::kExtension && node.array == nullptr &&
      token.extension != kComplexExtension)
    return absl::StrCat("the extension type ", int{token.extension},
                        " is not one of Flax's");
  // T5X writes TensorStore's own description of the array.
  if (IsPlaceholder(node.text) || Find(node, "kvstore") != nullptr)
    return "an array is kept in other files, which are not read";
  if (Find(node, "nd") != nullptr && Find(node, "data") != nullptr)
    return "an array is in the form of msgpack-numpy, which may unpickle it";
  return "";
}

class TreeCheck {
 public:
  TreeCheck(Arena& arena, const ScanContext& scan)
      : arena_(arena), budget_(scan.budget), findings_(scan.findings) {}

  // Flax joins chunks only where it gets to them through maps alone.
  absl::Status Visit(const Node& node, bool joins_chunks) {
    if (!IsUtf8(node.text))
      findings_.Add(rules::kInvalidUtf8, "a string is not UTF-8",
                    {node.offset});
    if (const std::string why = ForeignMeaning(node); !why.empty())
      Refuse(node, why);
    if (const Array* array = node.array.get()) {
      return AddArray(node, {.dtype = CheckArray(array->dtype, array->shape,
                                                 array->data_length),
                             .shape = array->shape,
                             .chunks = {array}});
    }
    if (joins_chunks && Find(node, kChunkedKey) != nullptr) {
      if (std::optional<NamedArray> whole = AsChunked(node))
        return AddArray(node, *std::move(whole));
      Refuse(node, "a chunked array is not as Flax writes it");
    }
    if (node.token.kind != Kind::kMap && node.token.kind != Kind::kList)
      return absl::OkStatus();
    return VisitItems(node, joins_chunks && node.token.kind == Kind::kMap);
  }

  Contents Take() && { return std::move(contents_); }

 private:
  void Refuse(const Node& node, std::string_view why) {
    findings_.Add(rules::kFlaxStructure,
                  absl::StrCat("at ", Quote(path_), ": ", why), {node.offset});
  }

  // Python keeps the last of two equal keys, and finds 1, 1.0 and True equal.
  void CheckKeys(const Node& map) {
    absl::flat_hash_set<std::tuple<Kind, uint64_t, std::string_view>> seen;
    for (size_t i = 0; i < map.items.size(); i += 2) {
      const Node& key = map.items[i];
      const Kind kind = key.token.kind;
      if (kind != Kind::kString && kind != Kind::kUnsigned &&
          kind != Kind::kNegative) {
        Refuse(key, "a key is neither a string nor an integer");
      } else if (!IsUtf8(key.text)) {
        findings_.Add(rules::kInvalidUtf8, "a key is not UTF-8", {key.offset});
      } else if (!seen.emplace(kind, key.token.number, key.text).second) {
        findings_.Add(
            rules::kDuplicateName,
            absl::StrCat("a map has the key ", Quote(KeyText(key)), " twice"),
            {key.offset});
      }
    }
  }

  void EnterItem(const Node& node, size_t index, size_t path_length) {
    path_.resize(path_length);
    absl::StrAppend(&path_, depth_ > 1 ? "." : "",
                    node.token.kind == Kind::kMap
                        ? KeyText(node.items[index - 1])
                        : absl::StrCat(index));
  }

  absl::Status VisitItems(const Node& node, bool joins_chunks) {
    const size_t stride = node.token.kind == Kind::kMap ? 2 : 1;
    if (stride == 2) CheckKeys(node);
    const size_t path_length = path_.size();
    const size_t arrays_at_start = contents_.arrays.size();
    std::vector<size_t> plain;
    ++depth_;
    for (size_t i = stride - 1; i < node.items.size(); i += stride) {
      const size_t arrays_before = contents_.arrays.size();
      EnterItem(node, i, path_length);
      RETURN_IF_ERROR(Visit(node.items[i], joins_chunks));
      if (contents_.arrays.size() == arrays_before) plain.push_back(i);
    }
    // A subtree without arrays is one value, which its parent names.
    if (depth_ > 1 && contents_.arrays.size() == arrays_at_start) plain.clear();
    for (const size_t i : plain) {
      EnterItem(node, i, path_length);
      RETURN_IF_ERROR(AddValue(node.items[i]));
    }
    --depth_;
    return absl::OkStatus();
  }

  absl::Status AddArray(const Node& node, NamedArray array) {
    // A checkpoint of one bare tensor has this name too.
    ASSIGN_OR_RETURN(array.name,
                     arena_.Copy(depth_ == 0 ? "tensor" : path_, budget_));
    array.declared_at = node.offset;
    return budget_.Append(contents_.arrays, std::move(array), "the arrays");
  }

  absl::Status AddValue(const Node& node) {
    // An optimizer's state is full of empty maps.
    if (node.token.kind == Kind::kMap && node.items.empty())
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::string_view name, arena_.Copy(path_, budget_));
    return budget_.Append(contents_.values, NamedValue{name, &node},
                          "the metadata");
  }

  Arena& arena_;
  Budget& budget_;
  Findings& findings_;
  Contents contents_;
  std::string path_;
  int depth_ = 0;
};

}  // namespace

std::string KeyText(const Node& key) {
  if (key.token.kind == Kind::kUnsigned) return absl::StrCat(key.token.number);
  if (key.token.kind == Kind::kNegative)
    return absl::StrCat(static_cast<int64_t>(key.token.number));
  return std::string(key.text);
}

absl::StatusOr<Contents> ValidateTree(const Node& root, Arena& arena,
                                      const ScanContext& scan) {
  TreeCheck check(arena, scan);
  RETURN_IF_ERROR(check.Visit(root, /*joins_chunks=*/true));
  return std::move(check).Take();
}

}  // namespace tensorgate::flax
