// A skops schema is a tree of JSON objects. Each names a `__loader__`, which is
// a Node class in skops/io, and a `__module__` and `__class__` for it to
// import. We record what that loader's _construct() does as imports, calls and
// BUILDs.
//
// A node whose `__id__` was seen before is that earlier node, whatever else it
// says. So children are visited in the order in which skops visits them.
#include "objects/skops_schema.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/safetensors.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "objects/values.h"
#include "tensorgate/text.h"

namespace tensorgate::objects {
namespace {

using Json = JsonNode::Kind;
using pickle::Opcode;

constexpr int64_t kNewestProtocol = 2;

constexpr pickle::Symbol kGenerator = {.role = Role::kInstance,
                                       .reduce = "|D",
                                       .fields = "",
                                       .family = pickle::Family::kRandom};

// Classes that skops calls, where a pickle goes through a helper.
constexpr pickle::Row kOwnRows[] = {
    {"numpy.ma", "MaskedArray", pickle::kPlainInstance},
    {"numpy.random.mtrand", "RandomState", kGenerator},
    {"numpy.random._generator", "Generator", kGenerator},
    {"sklearn._loss._loss", "CyHalfMultinomialLoss", {Role::kInstance, ""}}};

// skops calls the attribute of numpy.random that has this name.
constexpr std::string_view kBitGenerators[] = {"MT19937", "PCG64", "PCG64DXSM",
                                               "Philox", "SFC64"};

bool Names(const JsonNode& node, std::string_view module,
           std::string_view name) {
  return node.At("__module__").text == module &&
         node.At("__class__").text == name;
}

// The depth of the recursion is that of the JSON, which its parser bounds.
// NOLINTBEGIN(misc-no-recursion)
class Translator {
 public:
  Translator(CheckpointReader& reader, GraphWriter& writer,
             SkopsMembers& members, int64_t protocol)
      : reader_(reader), out_(writer), members_(members), protocol_(protocol) {}

  Ref Node(const JsonNode& node) {
    if (!out_.status().ok()) return {};
    const JsonNode& id = node.At("__id__");
    if (id.kind != Json::kNull && id.kind != Json::kInteger)
      return Malformed(id, "an integer as its __id__");
    if (id.integer == 0) return Construct(node);
    if (const auto [known, is_new] = memo_.try_emplace(id.integer); !is_new) {
      PassOver(node);
      return known->second ? *known->second
                           : NotKnown(node, "a node that contains itself");
    }
    const Ref value = Construct(node);
    memo_[id.integer] = value;
    return value;
  }

 private:
  // An object that is saved twice can have its arrays written twice too.
  void PassOver(const JsonNode& node) {
    if (node.key == "file") members_.PassOver(node.text);
    for (const JsonNode& item : node.items) PassOver(item);
  }

  Ref Malformed(const JsonNode& node, std::string_view needed) {
    out_.Fail(Fault(rules::kJsonSchema,
                    absl::StrCat("a node of the schema needs ", needed),
                    {node.offset}));
    return {};
  }

  Ref NotKnown(const JsonNode& node, std::string_view what) {
    out_.Fail(
        Fault(rules::kProgramField,
              absl::StrCat("the schema has ", what, ", which is not read"),
              {node.offset}));
    return {};
  }

  template <typename T>
  T Take(absl::StatusOr<T> result) {
    out_.Fail(result.status());
    return std::move(result).value_or(T());
  }

  std::string_view Text(const JsonNode& node, std::string_view key) {
    if (node.At(key).kind != Json::kString)
      Malformed(node, absl::StrCat("a string as its ", key));
    return node.At(key).text;
  }

  Ref Class(const JsonNode& node) {
    out_.set_offset(node.offset);
    return out_.Global(Text(node, "__module__"), Text(node, "__class__"));
  }

  const pickle::Symbol& SymbolOf(Ref value) const {
    if (!value.is(Kind::kGlobal)) return pickle::kUnlistedSymbol;
    const pickle::Global& global = out_.graph().globals[value.index()];
    return pickle::FindSymbol(global.module, global.name);
  }

  std::vector<Ref> Items(const JsonNode& node) {
    const JsonNode& content = node.At("content");
    if (content.kind != Json::kArray)
      Malformed(node, "an array as its content");
    std::vector<Ref> items;
    items.reserve(content.items.size());
    for (const JsonNode& item : content.items) items.push_back(Node(item));
    return items;
  }

  Ref Plain(const JsonNode& value) {
    if (value.kind == Json::kNull) return {};
    if (value.kind == Json::kBool) return GraphWriter::Bool(value.integer != 0);
    if (value.kind == Json::kInteger) return out_.Int(value.integer);
    if (value.kind == Json::kBigInteger) return out_.BigInt(value.text);
    if (value.kind == Json::kString) return out_.Text(value.text);
    if (double number = 0;
        value.kind == Json::kFloat && absl::SimpleAtod(value.text, &number))
      return out_.Float(number);
    std::vector<Ref> items;
    for (const JsonNode& item : value.items) {
      if (value.kind == Json::kObject) items.push_back(out_.Text(item.key));
      items.push_back(Plain(item));
    }
    return out_.Container(
        value.kind == Json::kObject ? Kind::kDict : Kind::kList, items);
  }

  Ref Literal(const JsonNode& node) {
    const absl::StatusOr<JsonNode> value = ParseJsonTree(
        Cursor(AsBytes(Text(node, "content")), node.offset),
        reader_.checkpoint().pickles.arena, reader_.scan().budget);
    out_.Fail(value.status());
    return value.ok() ? Plain(*value) : Ref();
  }

  // skops calls `type` with the key's text.
  Ref Key(Ref type, const JsonNode& item) {
    const std::string_view text = item.key;
    if (SymbolOf(type).role != Role::kInert)
      return out_.Call(type, out_.Tuple({out_.Text(text)}));
    const std::string_view name = out_.graph().globals[type.index()].name;
    // NumPy's strings drop the zeros at their end.
    if (name == "str" || (name == "str_" && !text.ends_with('\0')))
      return out_.Text(text);
    // Another type could give the text back, and so hide a key from us.
    if (!absl::StrContains(name, "int") && !name.starts_with("float") &&
        !name.starts_with("bool"))
      return NotKnown(item, "a key that is neither text nor a number");
    if (int64_t integer = 0; absl::SimpleAtoi(text, &integer))
      return out_.Int(integer);
    if (double number = 0; absl::SimpleAtod(text, &number))
      return out_.Float(number);
    return out_.Tuple({out_.Text(text)});
  }

  Ref Dict(const JsonNode& node) {
    const Ref types = Node(node.At("key_types"));
    const JsonNode& content = node.At("content");
    if (content.kind != Json::kObject || !types.is(Kind::kList) ||
        out_.graph().Items(types).size() != content.items.size())
      return Malformed(node,
                       "an object as its content, and a type for each key");
    std::vector<Ref> items;
    for (const JsonNode& item : content.items) {
      items.push_back(Key(out_.graph().Items(types)[items.size() / 2], item));
      items.push_back(Node(item));
    }
    const Ref dict = out_.Container(Kind::kDict, items);
    if (Names(node, "builtins", "dict")) return dict;
    const Ref type = Class(node);
    return out_.Call(
        type, out_.Tuple({}),
        SymbolOf(type).takes_entries ? Opcode::kNewObj : Opcode::kReduce, dict);
  }

  Ref DefaultDict(const JsonNode& node) {
    const Ref entries = Node(node.At("content").At("main"));
    const Ref factory = Node(node.At("content").At("default_factory"));
    if (!entries.is(Kind::kDict))
      return Malformed(node, "a dict as its main part");
    return out_.Call(out_.Global("collections", "defaultdict"),
                     out_.Tuple({factory}), Opcode::kReduce, entries);
  }

  Ref ListOrSet(const JsonNode& node) {
    const Ref list = out_.Container(Kind::kList, Items(node));
    return Names(node, "builtins", "list")
               ? list
               : out_.Call(Class(node), out_.Tuple({list}));
  }

  Ref Tuple(const JsonNode& node) {
    const Ref tuple = out_.Container(Kind::kTuple, Items(node));
    if (Names(node, "builtins", "tuple")) return tuple;
    // skops calls a named tuple's class, and only imports any other.
    const Ref type = Class(node);
    const char* fields = SymbolOf(type).new_object;
    return SymbolOf(type).role == Role::kInstance && fields != nullptr &&
                   *fields != '\0'
               ? out_.Call(type, tuple, Opcode::kNewObj)
               : tuple;
  }

  Ref Function(const JsonNode& node) {
    if (protocol_ != 0) return Class(node);
    return out_.Global(Text(node.At("content"), "module_path"),
                       Text(node.At("content"), "function"));
  }

  Ref Slice(const JsonNode& node) {
    const JsonNode& bounds = node.At("content");
    return out_.Call(
        out_.Global("builtins", "slice"),
        out_.Tuple({Plain(bounds.At("start")), Plain(bounds.At("stop")),
                    Plain(bounds.At("step"))}));
  }

  Ref Called(const JsonNode& node) {
    const Ref args = Node(node.At("content"));
    return out_.Call(Class(node), args);
  }

  Ref Object(const JsonNode& node) {
    const Ref state = node.At("content").kind == Json::kNull
                          ? Ref()
                          : Node(node.At("content"));
    const Ref type = Class(node);
    const pickle::Family family = SymbolOf(type).family;
    // These are pickled through a helper that does just what skops does.
    const bool has_helper = family == pickle::Family::kBinaryTree ||
                            family == pickle::Family::kMetric;
    const Ref object =
        has_helper ? out_.Call(out_.Global(Text(node, "__module__"), "newObj"),
                               out_.Tuple({type}))
                   : out_.New(type);
    return state.is(Kind::kNone) ? object : out_.Build(object, state);
  }

  Ref Reduced(const JsonNode& node) {
    const Ref state = Node(node.At("content"));
    const Ref args = Node(node.At("__reduce__").At("args"));
    const bool is_tree = node.At("__loader__").text == "TreeNode";
    const Ref object = out_.Call(
        is_tree ? out_.Global("sklearn.tree._tree", "Tree") : Class(node),
        args);
    return state.is_container() && out_.graph().Items(state).empty()
               ? object
               : out_.Build(object, state);
  }

  Ref Partial(const JsonNode& node) {
    const JsonNode& content = node.At("content");
    const Ref args =
        out_.Tuple({Node(content.At("func")), Node(content.At("args")),
                    Node(content.At("kwds")), Node(content.At("namespace"))});
    return out_.Call(out_.Global("functools", "partial"), args);
  }

  Ref Method(const JsonNode& node) {
    const Ref args = out_.Tuple({Node(node.At("content").At("obj")),
                                 out_.Text(Text(node.At("content"), "func"))});
    return out_.Call(out_.Global("builtins", "getattr"), args);
  }

  Ref Operator(const JsonNode& node) {
    const Ref args = Node(node.At("attrs"));
    return out_.Call(out_.Global("operator", Text(node, "__class__")), args);
  }

  Ref Bytes(const JsonNode& node) {
    return Take(members_.ReadBytes(Text(node, "file")));
  }
  Ref Matrix(const JsonNode& node) {
    return Take(members_.ReadMatrix(Text(node, "file")));
  }

  // With more axes, NumPy finds the shape from the nesting of the lists.
  Ref ObjectArray(const JsonNode& node) {
    std::vector<Ref> items = Items(node);
    const size_t rank = out_.graph().Items(Node(node.At("shape"))).size();
    std::vector<Ref> shape = {out_.Int(static_cast<int64_t>(items.size()))};
    if (rank > 2)
      return NotKnown(node, "an array of objects with more than two axes");
    if (rank == 2 && !items.empty()) {
      const size_t columns = out_.graph().Items(items[0]).size();
      shape.push_back(out_.Int(static_cast<int64_t>(columns)));
      for (const Ref row : std::exchange(items, {})) {
        if (!row.is(Kind::kList) || out_.graph().Items(row).size() != columns)
          return Malformed(node, "rows of one length");
        for (const Ref item : out_.graph().Items(row))
          out_.Fail(
              reader_.scan().budget.Append(items, item, "memory for a schema"));
        if (!out_.status().ok()) return {};
      }
    }
    const Ref array =
        out_.Call(out_.Global("numpy._core.multiarray", "_reconstruct"),
                  out_.Tuple({out_.Global("numpy", "ndarray"),
                              out_.Tuple({out_.Int(0)}), out_.Text("b")}));
    return out_.Build(
        array, out_.Tuple({out_.Int(1), out_.Container(Kind::kTuple, shape),
                           members_.PlainDType("|O"), GraphWriter::Bool(false),
                           out_.Container(Kind::kList, items)}));
  }

  bool IsScalarClass(std::string_view name, Ref dtype) const {
    static constexpr std::pair<std::string_view, std::string_view> kCodes[] = {
        {"bool", "b1"},    {"bool_", "b1"},     {"int8", "i1"},
        {"int16", "i2"},   {"int32", "i4"},     {"int64", "i8"},
        {"uint8", "u1"},   {"uint16", "u2"},    {"uint32", "u4"},
        {"uint64", "u8"},  {"float16", "f2"},   {"float32", "f4"},
        {"float64", "f8"}, {"complex64", "c8"}, {"complex128", "c16"}};
    if (!dtype.is(Kind::kCall)) return false;
    const pickle::Graph& graph = out_.graph();
    const std::string_view code =
        graph.Text(ItemAt(graph.Items(graph.calls[dtype.index()].args), 0));
    return name == "str_"
               ? code.starts_with('U')
               : std::ranges::count(kCodes, std::pair(name, code)) > 0;
  }

  Ref Array(const JsonNode& node) {
    if (node.At("type").text == "json") return ObjectArray(node);
    const SkopsMembers::Array array =
        Take(members_.ReadArray(Text(node, "file")));
    if (Names(node, "numpy", "ndarray")) return members_.AsArray(array);
    const Ref type = Class(node);
    // Any class but the array's own would change its value.
    if (!array.shape.empty() || node.At("__module__").text != "numpy" ||
        !IsScalarClass(node.At("__class__").text, array.dtype))
      return out_.Call(type, out_.Tuple({members_.AsArray(array)}));
    return out_.Call(out_.Global("numpy._core.multiarray", "scalar"),
                     out_.Tuple({array.dtype, out_.Bytes(array.data)}));
  }

  // It is saved as an empty array, which is not one of the model's.
  Ref DType(const JsonNode& node) {
    const JsonNode& array = node.At("content");
    const JsonNode& id = array.At("__id__");
    if (array.At("__loader__").text != "NdArrayNode" ||
        !Names(array, "numpy", "ndarray") || id.kind != Json::kInteger ||
        !memo_.try_emplace(id.integer).second)
      return NotKnown(node, "a dtype that is not given by an array of its own");
    if (array.At("type").text != "json")
      return Take(members_.ReadArray(Text(array, "file"))).dtype;
    Items(array);
    Node(array.At("shape"));
    return members_.PlainDType("|O");
  }

  Ref MaskedArray(const JsonNode& node) {
    const Ref parts[] = {out_.Text("data"), Node(node.At("content").At("data")),
                         out_.Text("mask"),
                         Node(node.At("content").At("mask"))};
    return out_.Build(out_.New(out_.Global("numpy.ma", "MaskedArray")),
                      out_.Container(Kind::kDict, parts));
  }

  // skops sets a native generator's state whatever the class is, and we check
  // that state only for NumPy's own.
  Ref Random(const JsonNode& node, Ref args, Ref state) {
    const Ref object = out_.Build(out_.Call(Class(node), args), state);
    return Names(node, "numpy.random.mtrand", "RandomState") ||
                   Names(node, "numpy.random._generator", "Generator")
               ? object
               : NotKnown(node, "a random generator of another class");
  }

  Ref RandomState(const JsonNode& node) {
    const Ref state = Node(node.At("content"));
    return Random(node, out_.Tuple({}), state);
  }

  Ref Generator(const JsonNode& node) {
    const JsonNode& content = node.At("content");
    const Ref state = protocol_ == 0 ? Plain(content.At("bit_generator"))
                                     : Node(content.At("bit_generator"));
    const Ref args = protocol_ < 2 ? out_.Tuple({})
                                   : out_.Tuple({Node(content.At("seed_seq"))});
    const std::span<const Ref> items = out_.graph().Items(state);
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      if (out_.graph().Text(items[i]) == "bit_generator" &&
          std::ranges::count(kBitGenerators, out_.graph().Text(items[i + 1])) ==
              0)
        return NotKnown(node, "a random generator of another kind");
    }
    return Random(node, args, state);
  }

  Ref Construct(const JsonNode& node) {
    using Loader = Ref (Translator::*)(const JsonNode&);
    static constexpr std::pair<std::string_view, Loader> kLoaders[] = {
        {"JsonNode", &Translator::Literal},
        {"TypeNode", &Translator::Class},
        {"DictNode", &Translator::Dict},
        {"ListNode", &Translator::ListOrSet},
        {"SetNode", &Translator::ListOrSet},
        {"TupleNode", &Translator::Tuple},
        {"NdArrayNode", &Translator::Array},
        {"ObjectNode", &Translator::Object},
        {"TreeNode", &Translator::Reduced},
        {"LossNode", &Translator::Reduced},
        {"DefaultDictNode", &Translator::DefaultDict},
        {"FunctionNode", &Translator::Function},
        {"SliceNode", &Translator::Slice},
        {"ConstructorFromReduceNode", &Translator::Called},
        {"PartialNode", &Translator::Partial},
        {"MethodNode", &Translator::Method},
        {"OperatorFuncNode", &Translator::Operator},
        {"BytesNode", &Translator::Bytes},
        {"BytearrayNode", &Translator::Bytes},
        {"SparseMatrixNode", &Translator::Matrix},
        {"DTypeNode", &Translator::DType},
        {"MaskedArrayNode", &Translator::MaskedArray},
        {"RandomStateNode", &Translator::RandomState},
        {"RandomGeneratorNode", &Translator::Generator}};
    const std::string_view name = Text(node, "__loader__");
    out_.set_offset(node.offset);
    for (const auto& [known, loader] : kLoaders) {
      if (name == known) return (this->*loader)(node);
    }
    return NotKnown(node, absl::StrCat("a node of the kind ", Quote(name)));
  }

  CheckpointReader& reader_;
  GraphWriter& out_;
  SkopsMembers& members_;
  int64_t protocol_;
  // Empty while the node is being read.
  absl::flat_hash_map<int64_t, std::optional<Ref>> memo_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

absl::StatusOr<Ref> ReadSkopsSchema(const JsonNode& schema,
                                    const Origin& origin,
                                    CheckpointReader& reader,
                                    GraphWriter& writer,
                                    SkopsMembers& members) {
  const JsonNode& protocol = schema.At("protocol");
  if (protocol.kind != Json::kInteger || protocol.integer < 0 ||
      protocol.integer > kNewestProtocol)
    return origin.Locate(
        Fault(rules::kUnsupportedVersion,
              absl::StrCat("the protocol ", Quote(protocol.text),
                           " of skops is not known")));
  pickle::Policy& policy = reader.scanner().policy();
  if (reader.scan().options.profiles) {
    for (const pickle::Row& row : kOwnRows)
      policy.Declare(row.modules, row.names, row.symbol);
  }
  const Ref root =
      Translator(reader, writer, members, protocol.integer).Node(schema);
  writer.Stop(root);
  RETURN_IF_ERROR(origin.Locate(policy.Check(origin)));
  RETURN_IF_ERROR(origin.Locate(writer.status()));
  return root;
}

}  // namespace tensorgate::objects
