// The validators of ONNX tensors, nodes and models (docs/formats/onnx.md).
// Field numbers and type codes are those of onnx.proto.
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "parsers/onnx/model.h"
#include "tests/validators/table.h"
#include "validators/onnx/context.h"
#include "validators/onnx/external_data.h"
#include "validators/onnx/model.h"
#include "validators/onnx/nodes.h"
#include "validators/onnx/sparse.h"
#include "validators/onnx/tensor.h"

namespace tensorgate::onnx {
namespace {

using Numbers = std::initializer_list<int64_t>;
using Entries =
    std::initializer_list<std::pair<std::string_view, std::string_view>>;

enum TypeCode {
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kUint32 = 12,
  kUint64 = 13,
  kComplex64 = 14,
  kInt4 = 22,
  kFloat6 = 27,
  kFromTheFuture = 99
};

constexpr char kLength[] = "byte-length";
constexpr char kIrregular[] = "onnx-irregular";
constexpr char kUnsafePath[] = "unsafe-path";
// The digest of "abc", from FIPS 180.
constexpr char kSha1OfAbc[] = "a9993e364706816aba3e25717850c26c9cd0d89d";
constexpr char kOtherSha1[] = "a9993e364706816aba3e25717850c26c9cd0d89e";

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value | 128);
  return bytes + static_cast<char>(value);
}
std::string Int(uint64_t number, int64_t value) {
  return Varint(number * 8) + Varint(value);
}
std::string Len(uint64_t number, std::string_view body) {
  return absl::StrCat(Varint(number * 8 + 2), Varint(body.size()), body);
}
std::string Ints(uint64_t number, Numbers values) {
  std::string fields;
  for (const int64_t value : values) fields += Int(number, value);
  return fields;
}

// Fields of a TensorProto.
std::string Dense(int type, Numbers dims, std::string_view more = "") {
  return absl::StrCat(Ints(1, dims), Int(2, type), more);
}
std::string RawZeros(size_t bytes) { return Len(9, std::string(bytes, '\0')); }
std::string Floats(size_t count) {
  return Len(4, std::string(4 * count, '\0'));
}
std::string Keys(Entries entries) {
  std::string fields;
  for (const auto& [key, value] : entries)
    fields += Len(13, Len(1, key) + Len(2, value));
  return fields;
}
std::string External(Entries entries) { return Keys(entries) + Int(14, 1); }

// Fields of a GraphProto.
std::string Initializer(std::string_view tensor, std::string_view name = "w") {
  return Len(5, absl::StrCat(tensor, Len(8, name)));
}
std::string Node(std::string_view op_type, std::string_view more = "") {
  return Len(1, absl::StrCat(Len(4, op_type), more));
}
// A field of a NodeProto.
std::string Attribute(std::string_view name, std::string_view value) {
  return Len(5, absl::StrCat(Len(1, name), value));
}

std::string Opset() { return Len(8, Int(2, 17)); }
std::string ModelOf(std::string_view graph) {
  return Int(1, 9) + Len(7, graph) + Opset();
}

// Holds "abc" under three names, two of which have a second hard link.
class Folder final : public Resolver {
  absl::StatusOr<OpenedFile> OpenChecked(
      std::string_view relative_path) const override {
    const bool linked = relative_path == "linked" || relative_path == "sub/abc";
    if (!linked && relative_path != "abc") return Missing(relative_path);
    return OpenedFile{.path = std::string(relative_path),
                      .source = std::make_shared<MemorySource>(AsBytes("abc")),
                      .hard_links = linked ? 2U : 1U};
  }
};

// What the parser makes of a model, and a context for its validators.
struct Parsed {
  explicit Parsed(std::string model, const Limits& limits = {})
      : bytes(std::move(model)), budget(limits) {
    Budget for_parsing(Limits{});
    EXPECT_EQ(Fired(ParseModel(source, for_parsing, claims)), "");
  }

  const Field& tensor(size_t index = 0) const {
    return *claims.tensors[index].proto;
  }

  std::string bytes;
  MemorySource source{AsBytes(bytes)};
  Budget budget;
  ModelClaims claims;
  Folder folder;
  DataFiles files{folder, {}, budget};
  Findings findings;
  OpenOptions options;
  Context context{options, source,   files,
                  budget,  findings, /*verify_checksums=*/true};
};

TEST(ValidateDimsTest, WantsAProductThatFits63Bits) {
  const auto check = [](Numbers dims) {
    const Parsed parsed(ModelOf(Initializer(Dense(kUint8, dims))),
                        {.max_rank = 2});
    return Fired(ValidateDims(parsed.tensor(), 1, parsed.budget).status());
  };
  ExpectRows({
      {"a scalar", check({}), ""},
      {"the highest rank", check({0, 1}), ""},
      {"one axis more", check({1, 1, 1}), "over-limit"},
      {"the largest count", check({INT64_MAX}), ""},
      {"one more", check({int64_t{1} << 62, 2}), "shape-overflow"},
      {"wraps to zero", check({int64_t{1} << 62, 4}), "shape-overflow"},
      {"negative", check({0, -1}), "onnx-tensor"},
      {"the most negative", check({0, INT64_MIN}), "onnx-tensor"},
  });
}

// The warnings, and then why the tensor was refused or was not understood.
std::string CheckTensor(int type, Numbers dims, std::string_view data,
                        bool verify_checksums = true) {
  Parsed parsed(ModelOf(Initializer(Dense(type, dims, data))), {.max_rank = 2});
  parsed.context.verify_checksums = verify_checksums;
  const absl::StatusOr<DenseTensor> tensor =
      ValidateTensor(parsed.tensor(), {}, parsed.context);
  if (tensor.ok() && !tensor->understood.ok())
    return absl::StrCat(Fired(parsed.findings), "unchecked for ",
                        Fired(tensor->understood));
  return Fired(parsed.findings) + Fired(tensor.status());
}

TEST(ValidateTensorTest, WantsOneDataFieldWithWhatTheShapeNeeds) {
  constexpr char kTensor[] = "onnx-tensor";
  ExpectRows({
      {"raw", CheckTensor(kFloat, {2}, RawZeros(8)), ""},
      {"a byte short", CheckTensor(kFloat, {2}, RawZeros(7)), kLength},
      {"a byte long", CheckTensor(kFloat, {2}, RawZeros(9)), kLength},
      {"typed", CheckTensor(kFloat, {2}, Floats(2)), ""},
      {"a value short", CheckTensor(kFloat, {2}, Floats(1)), kLength},
      {"a value long", CheckTensor(kFloat, {2}, Floats(3)), kLength},
      {"two floats to a complex number",
       CheckTensor(kComplex64, {2}, Floats(4)), ""},
      {"one float to a complex number", CheckTensor(kComplex64, {2}, Floats(2)),
       kLength},
      {"two nibbles to a value", CheckTensor(kInt4, {3}, Ints(5, {0, 0})), ""},
      {"one nibble to a value", CheckTensor(kInt4, {3}, Ints(5, {0, 0, 0})),
       kLength},
      {"six bits to a value", CheckTensor(kFloat6, {4}, Ints(5, {0, 0, 0, 0})),
       ""},
      {"a string", CheckTensor(kString, {1}, Len(6, "ab")), ""},
      {"a string short", CheckTensor(kString, {2}, Len(6, "ab")), kLength},
      {"raw strings", CheckTensor(kString, {1}, RawZeros(1)), kTensor},
      {"empty", CheckTensor(kFloat, {0}, ""), ""},
      {"no data", CheckTensor(kFloat, {1}, ""), kLength},
      {"two fields", CheckTensor(kFloat, {1}, Floats(1) + RawZeros(4)),
       kTensor},
      {"a second field that is empty",
       CheckTensor(kFloat, {1}, Floats(1) + RawZeros(0)), ""},
      {"another type's field", CheckTensor(kFloat, {1}, Ints(7, {0})), kTensor},
      {"no type", CheckTensor(0, {0}, ""), kTensor},
      {"a negative type", CheckTensor(-1, {0}, ""), kTensor},
      {"a negative dimension", CheckTensor(kFloat, {-1}, ""), kTensor},
      {"the most bytes", CheckTensor(kFloat, {(int64_t{1} << 62) - 1}, ""),
       kLength},
      {"the bytes wrap", CheckTensor(kFloat, {int64_t{1} << 62}, ""),
       "shape-overflow"},
      {"a later type", CheckTensor(kFromTheFuture, {1}, ""),
       "unchecked for unsupported-dtype"},
      {"a segment", CheckTensor(kFloat, {1}, Len(3, "")),
       "unchecked for onnx-segment"},
      {"too high a rank", CheckTensor(kFloat, {1, 1, 1}, ""),
       "unchecked for over-limit"},
      {"ignored external data",
       CheckTensor(kFloat, {0}, Keys({{"location", "abc"}})), kIrregular},
  });
}

TEST(ValidateTensorTest, WarnsOfValuesTooWideForTheirType) {
  const auto check = [](int type, uint64_t field, int64_t value) {
    return CheckTensor(type, {2}, Ints(field, {0, value}));
  };
  const std::string late = Len(5, std::string(512, '\0') + Varint(256));
  ExpectRows({
      {"the highest byte", check(kUint8, 5, 255), ""},
      {"one above", check(kUint8, 5, 256), kIrregular},
      {"the lowest byte", check(kInt8, 5, -128), ""},
      {"one below", check(kInt8, 5, -129), kIrregular},
      {"any int32", check(kInt32, 5, INT32_MIN), ""},
      {"the highest uint32", check(kUint32, 11, UINT32_MAX), ""},
      {"one above it", check(kUint32, 11, int64_t{1} << 32), kIrregular},
      {"any uint64", check(kUint64, 11, INT64_MIN), ""},
      {"after many values", CheckTensor(kUint8, {513}, late), kIrregular},
  });
}

TEST(ValidateTensorTest, HoldsExternalDataAgainstTheShape) {
  const auto check = [](int64_t bytes, std::string_view key,
                        std::string_view value, bool verify = true) {
    return CheckTensor(kUint8, {bytes},
                       External({{"location", "abc"}, {key, value}}), verify);
  };
  const std::string whole = External({{"location", "abc"}});
  ExpectRows({
      {"the length", check(2, "length", "2"), ""},
      {"a byte short", check(2, "length", "1"), kLength},
      {"a byte long", check(2, "length", "3"), kLength},
      {"to the file's end", check(2, "offset", "1"), ""},
      {"the file goes on", check(2, "offset", "0"), kIrregular},
      {"the file ends early", check(2, "offset", "2"), "truncated"},
      {"the checksum", check(3, "checksum", kSha1OfAbc), ""},
      {"another checksum", check(3, "checksum", kOtherSha1), "onnx-checksum"},
      {"a quick check", check(3, "checksum", kOtherSha1, false), ""},
      {"inline too", CheckTensor(kUint8, {3}, whole + RawZeros(3)),
       "onnx-tensor"},
      {"strings", CheckTensor(kString, {3}, whole), "onnx-tensor"},
      {"a later type", CheckTensor(kFromTheFuture, {9}, whole),
       "unchecked for unsupported-dtype"},
  });
}

TEST(ResolveExternalDataTest, WantsKnownKeysOnceAndARangeInTheFile) {
  const auto resolve = [](Entries entries) {
    Parsed parsed(ModelOf(Initializer(External(entries))));
    return Fired(ResolveExternalData(parsed.tensor(), parsed.files).status());
  };
  const auto with = [&](std::string_view key, std::string_view value) {
    return resolve({{"location", "abc"}, {key, value}});
  };
  constexpr char kBad[] = "onnx-external-data";
  ExpectRows({
      {"no location", resolve({{"offset", "0"}}), kBad},
      {"no such file", resolve({{"location", "none"}}), "missing-file"},
      {"outside", resolve({{"location", "../abc"}}), kUnsafePath},
      {"a key twice", with("location", "abc"), kBad},
      {"an unknown key", with("Offset", "0"), kBad},
      {"a base path", with("basepath", ""), ""},
      {"an offset at the end", with("offset", "3"), ""},
      {"an offset past it", with("offset", "4"), "truncated"},
      {"the whole length", with("length", "3"), ""},
      {"a byte more", with("length", "4"), "truncated"},
      {"2^63 - 1", with("offset", "9223372036854775807"), "truncated"},
      {"2^63", with("offset", "9223372036854775808"), kBad},
      {"2^64", with("offset", "18446744073709551616"), kBad},
      {"no digits", with("offset", ""), kBad},
      {"a sign", with("offset", "+1"), kBad},
      {"a space after", with("length", "1 "), kBad},
      {"an empty checksum", with("checksum", ""), ""},
      {"40 digits", with("checksum", std::string(40, 'F')), ""},
      {"39 digits", with("checksum", std::string(39, 'f')), kBad},
      {"41 digits", with("checksum", std::string(41, 'f')), kBad},
      {"not hexadecimal", with("checksum", std::string(39, 'f') + "g"), kBad},
      {"prepacked", with("prepacked_0", "k|0;1;x|1;2;x"), ""},
      {"prepacked past the end", with("prepacked_0", "k|0;1;x|1;3;x"),
       "truncated"},
      {"prepacked with a bad offset", with("prepacked_0", "k|-1;1;x"), kBad},
      {"prepacked without a length", with("prepacked_0", "k|0"), kBad},
  });
}

TEST(ExternalRangeTest, ComparesRangesAndChecksums) {
  const DataFile file{.size = 8};
  ExpectRows({
      {"ends with the file", Fired(CheckWithin(file, 3, 5)), ""},
      {"a byte over", Fired(CheckWithin(file, 3, 6)), "truncated"},
      {"the end wraps", Fired(CheckWithin(file, UINT64_MAX, 1)), "truncated"},
      {"either case", Fired(CompareChecksum(file, "AB", "ab")), ""},
      {"another digest", Fired(CompareChecksum(file, "ac", "ab")),
       "onnx-checksum"},
  });
}

TEST(CheckExternalPathsTest, ContainsEvenThePathsThatLoadersIgnore) {
  const auto check = [](Entries entries) {
    Parsed parsed(ModelOf(Initializer(Keys(entries))));
    CheckExternalPaths(parsed.tensor(), {}, parsed.context);
    return Fired(parsed.findings);
  };
  ExpectRows({
      {"inside", check({{"location", "abc"}}), ""},
      {"leads nowhere", check({{"location", "none"}}), ""},
      {"outside", check({{"location", "../abc"}}), kUnsafePath},
      {"a second location", check({{"location", "abc"}, {"location", "/abc"}}),
       kUnsafePath},
      {"a hard link", check({{"location", "linked"}}), "hard-link"},
      {"another key", check({{"offset", "../abc"}}), ""},
      {"a base outside", check({{"location", "abc"}, {"basepath", ".."}}),
       kUnsafePath},
      {"outside, with a base",
       check({{"location", "../abc"}, {"basepath", "sub"}}), kUnsafePath},
      {"joined, leads nowhere",
       check({{"location", "abc"}, {"basepath", "none"}}), ""},
      {"joined, a hard link", check({{"basepath", "sub"}, {"location", "abc"}}),
       "hard-link"},
  });
}

TEST(ValidateSparseTest, WantsRisingIndicesWithinTheShape) {
  const auto check = [](const Shape& shape, const Shape& values,
                        std::string_view indices) -> std::string {
    Parsed parsed(ModelOf(Initializer(indices)));
    const absl::StatusOr<DenseTensor> dense =
        ValidateTensor(parsed.tensor(), {}, parsed.context);
    if (!indices.empty() && !dense.ok()) return dense.status().ToString();
    return Fired(ValidateSparse(shape, {.shape = values},
                                indices.empty() ? nullptr : &*dense,
                                parsed.context));
  };
  // Two values in a matrix of two rows and three columns.
  const auto two = [&](Numbers dims, Numbers indices) {
    return check({2, 3}, {2}, Dense(kInt64, dims, Ints(7, indices)));
  };
  // "abc" holds the indices 97, 98 and 99.
  const std::string external =
      Dense(kInt8, {3}, External({{"location", "abc"}}));
  std::string rising;
  for (int64_t index = 0; index < 2048; ++index) rising += Varint(index);
  constexpr char kSparse[] = "onnx-sparse";
  ExpectRows({
      {"first and last", two({2}, {0, 5}), ""},
      {"neighbours", two({2}, {2, 3}), ""},
      {"past the end", two({2}, {0, 6}), kSparse},
      {"negative", two({2}, {-1, 5}), kSparse},
      {"repeated", two({2}, {3, 3}), kSparse},
      {"falling", two({2}, {3, 2}), kSparse},
      {"coordinates", two({2, 2}, {0, 2, 1, 0}), ""},
      {"past the rows", two({2, 2}, {0, 2, 2, 0}), kSparse},
      {"past the columns", two({2, 2}, {0, 3, 1, 2}), kSparse},
      {"repeated coordinates", two({2, 2}, {1, 2, 1, 2}), kSparse},
      {"an index more", two({3}, {0, 1, 2}), kSparse},
      {"a coordinate fewer", two({2, 1}, {0, 1}), kSparse},
      {"no coordinates", check({}, {1}, Dense(kInt64, {1, 0})), kSparse},
      {"nothing at all", check({2}, {0}, ""), ""},
      {"no indices", check({2}, {1}, ""), kSparse},
      {"scalar values", check({2}, {}, ""), kSparse},
      {"a matrix of values", check({2}, {0, 1}, ""), kSparse},
      {"the highest int8", check({256}, {1}, Dense(kInt8, {1}, Len(9, "\x7F"))),
       ""},
      {"a negative int8", check({256}, {1}, Dense(kInt8, {1}, Len(9, "\x80"))),
       kSparse},
      {"128 as an int16", check({256}, {1}, Dense(kInt16, {1}, Ints(5, {128}))),
       ""},
      {"unsigned", check({2}, {1}, Dense(kUint8, {1}, RawZeros(1))), kSparse},
      {"nibbles", check({2}, {1}, Dense(kInt4, {1}, RawZeros(1))), kSparse},
      {"external", check({100}, {3}, external), ""},
      {"external, past the end", check({99}, {3}, external), kSparse},
      {"rises into a later chunk",
       check({4096}, {2049},
             Dense(kInt64, {2049}, Len(7, rising + Varint(2048)))),
       ""},
      {"repeats in a later chunk",
       check({4096}, {2049},
             Dense(kInt64, {2049}, Len(7, rising + Varint(2047)))),
       kSparse},
  });
}

// The findings, and then each file that the nodes name.
std::string Nodes(std::string_view graph, std::string_view more = "") {
  Parsed parsed(absl::StrCat(ModelOf(graph), more));
  Arena arena;
  std::string files;
  for (const NodeFile& file :
       ValidateNodes(parsed.claims, arena, parsed.context))
    absl::StrAppend(&files, ", names ", file.location);
  return Fired(parsed.findings) + files;
}

TEST(ValidateNodesTest, FindsPythonAndCustomOperators) {
  const auto in = [](std::string_view domain, std::string_view op_type = "F") {
    return Node(op_type, Len(7, domain));
  };
  const std::string function = Len(25, Len(1, "F") + Len(10, "my"));
  constexpr char kCustom[] = "onnx-custom-operators";
  ExpectRows({
      {"standard",
       Nodes(in("") + in("ai.onnx") + in("ai.onnx.ml") +
             in("ai.onnx.training") + in("ai.onnx.preview") +
             in("ai.onnx.preview.training")),
       ""},
      {"only looks standard", Nodes(in("ai.onnx.contrib")), kCustom},
      {"one note for a domain", Nodes(in("my") + in("my", "G")), kCustom},
      {"the model's function", Nodes(in("my"), function), ""},
      {"another name", Nodes(in("my", "G"), function), kCustom},
      {"another domain", Nodes(in("your"), function), kCustom},
      {"PyOp", Nodes(Node("PyOp")), "onnx-python-node"},
      {"PythonOp", Nodes(Node("PythonOp")), "onnx-python-node"},
      {"PythonOpGrad", Nodes(Node("PythonOpGrad")), "onnx-python-node"},
      {"a longer name", Nodes(Node("PythonOps")), ""},
  });
}

TEST(ValidateNodesTest, ContainsThePathsOfACompiledContext) {
  const auto check = [](std::string_view embed_mode, std::string_view name,
                        std::string_view value) {
    return Nodes(
        Node("EPContext",
             (embed_mode.empty() ? "" : Attribute("embed_mode", embed_mode)) +
                 Attribute(name, value)));
  };
  const std::string outside = Len(4, "../abc");
  const std::string from_caller = Len(21, "argument");
  const std::string in_file = Int(3, 0);
  const std::string embedded = Int(3, 1);
  constexpr char kCache[] = "ep_cache_context";
  constexpr char kWarned[] = "onnx-compiled-context";
  constexpr char kRefused[] = "onnx-compiled-context unsafe-path";
  ExpectRows({
      {"embedded by default", check("", kCache, outside), kWarned},
      {"embedded", check(embedded, kCache, outside), kWarned},
      {"in a file outside", check(in_file, kCache, outside), kRefused},
      {"an unknown mode", check(Int(3, 2), kCache, outside), kRefused},
      {"the caller's mode", check(embedded + from_caller, kCache, outside),
       kRefused},
      {"in a file inside", check(in_file, kCache, Len(4, "abc")),
       "onnx-compiled-context, names abc"},
      {"in a missing file", check(in_file, kCache, Len(4, "none")),
       "onnx-compiled-context onnx-compiled-context"},
      {"an empty path", check(in_file, kCache, Len(4, "")), kWarned},
      {"no path", check(in_file, kCache, ""), kWarned},
      {"the caller's path", check(in_file, kCache, from_caller),
       "onnx-compiled-context onnx-indirect-path"},
      {"the source model", check(embedded, "onnx_model_filename", outside),
       kRefused},
      {"another attribute", check(in_file, "notes", outside), kWarned},
  });
}

// A sparse initializer of two elements.
std::string Sparse(std::string_view values, std::string_view indices) {
  return Len(15, Len(1, absl::StrCat(values, Len(8, "s"))) + Len(2, indices) +
                     Int(3, 2));
}

TEST(ValidateReachTest, VisitsEveryTensorAndNode) {
  const auto check = [](std::string_view graph) {
    Parsed parsed(ModelOf(graph));
    ValidateReach(parsed.claims, parsed.context);
    return Fired(parsed.findings);
  };
  const std::string outside = External({{"location", "../abc"}});
  ExpectRows({
      {"inside", check(Initializer(External({{"location", "abc"}}))), ""},
      {"an initializer", check(Initializer(outside)), kUnsafePath},
      {"one finding for a file",
       check(Initializer(outside) + Initializer(outside, "v")), kUnsafePath},
      {"sparse values", check(Sparse(outside, "")), kUnsafePath},
      {"sparse indices", check(Sparse("", outside)), kUnsafePath},
      {"a node", check(Node("PyOp")), "onnx-python-node"},
  });
}

std::string Validate(Parsed& parsed) {
  const absl::Status status =
      ValidateModel(parsed.claims, parsed.context).status();
  return Fired(parsed.findings, status);
}

std::string Whole(std::string model, const Limits& limits = {}) {
  Parsed parsed(std::move(model), limits);
  return Validate(parsed);
}

TEST(ValidateModelTest, WantsAVersionAGraphAndOperatorSets) {
  const std::string graph = Len(7, Node("Relu"));
  ExpectRows({
      {"version 1", Whole(Int(1, 1) + graph), ""},
      {"no version", Whole(graph), kIrregular},
      {"a negative version", Whole(Int(1, -1) + graph), kIrregular},
      {"version 14", Whole(Int(1, 14) + graph + Opset()), ""},
      {"version 15", Whole(Int(1, 15) + graph + Opset()),
       "unsupported-version"},
      {"no graph", Whole(Int(1, 9) + Opset()), "onnx-incomplete"},
      {"no sets in version 2", Whole(Int(1, 2) + graph), ""},
      {"no sets in version 3", Whole(Int(1, 3) + graph), "onnx-incomplete"},
      {"no sets and no nodes", Whole(Int(1, 3) + Len(7, "")), kIrregular},
      {"an unknown field", Whole(ModelOf("") + Int(99, 0)),
       "onnx-unknown-field"},
  });
}

TEST(ValidateModelTest, WarnsAtTheLimitsOfProtobuf) {
  const auto check = [](uint64_t bytes, uint64_t depth) {
    Parsed parsed(ModelOf(""));
    Field root = *parsed.claims.message.root;
    root.end = bytes;
    parsed.claims.message.root = &root;
    parsed.claims.message.depth = depth;
    return Validate(parsed);
  };
  ExpectRows({
      {"at both limits", check(INT32_MAX, 100), ""},
      {"2 GiB", check(uint64_t{1} << 31, 100), "protobuf-limit"},
      {"101 deep", check(INT32_MAX, 101), "protobuf-limit"},
  });
}

TEST(ValidateModelTest, JudgesEveryTensor) {
  const auto check = [](std::string_view graph, const Limits& limits = {}) {
    return Whole(ModelOf(graph), limits);
  };
  const auto twice = [](std::string_view tensor) {
    return Initializer(tensor) + Initializer(tensor, "v");
  };
  const auto index = [](int64_t value) {
    return Dense(kInt64, {1}, Ints(7, {value}));
  };
  const auto in_file = [](std::string_view location,
                          std::string_view checksum = "") {
    return Dense(kUint8, {3},
                 External({{"location", location}, {"checksum", checksum}}));
  };
  const std::string one = Dense(kUint8, {1}, RawZeros(1));
  const std::string later = Dense(kFromTheFuture, {1});
  ExpectRows({
      {"two names", check(twice(one)), ""},
      {"one name twice", check(Initializer(one) + Initializer(one)),
       "duplicate-name"},
      {"one name in two graphs",
       check(Initializer(one) +
             Node("If", Attribute("then_branch", Len(6, Initializer(one))))),
       ""},
      {"no name", check(Initializer(one, "")), kIrregular},
      {"an attribute needs none",
       check(Node("Constant", Attribute("value", Len(5, one)))), ""},
      {"a finding for each tensor", check(twice(Dense(kUint8, {1}))),
       "byte-length byte-length"},
      {"one for a missing file", check(twice(in_file("none"))), "missing-file"},
      {"one for an unsafe file", check(twice(in_file("linked"))), "hard-link"},
      {"one for a damaged file", check(twice(in_file("abc", kOtherSha1))),
       "onnx-checksum"},
      {"a later type", check(Initializer(later)), "unsupported-dtype"},
      {"sparse", check(Sparse(one, index(1))), ""},
      {"sparse, past the end", check(Sparse(one, index(2))), "onnx-sparse"},
      {"sparse, of a later type", check(Sparse(one, later)),
       "unsupported-dtype"},
      {"sparse, without indices", check(Len(15, Len(1, one + Len(8, "s")))),
       "onnx-sparse"},
      {"sparse, without values",
       check(Node("Constant",
                  Attribute("sparse_value", Len(22, Len(2, index(0)))))),
       "onnx-sparse"},
      {"shared bytes at the limit",
       check(twice(in_file("abc")), {.max_expanded_bytes = 6}), ""},
      {"shared bytes over it",
       check(twice(in_file("abc")), {.max_expanded_bytes = 5}),
       "stops at over-limit"},
      {"no memory", check(Initializer(one), {.max_memory_bytes = 0}),
       "stops at over-limit"},
  });
}

}  // namespace
}  // namespace tensorgate::onnx
