// Parses what flax.serialization writes: one MessagePack value, usually nested
// maps, with three extension types of its own.
//
//   1  an array           [[size, ...], "dtype", bytes], in row-major order
//   2  a complex number   [real, imaginary]
//   3  a NumPy scalar     like an array
//
// Each extension's body is MessagePack again, and Flax refuses one with bytes
// left over.
#include "parsers/flax/tree.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/record_reader.h"
#include "base/rules/flax.h"
#include "base/status_macros.h"

namespace tensorgate::flax {
namespace {

using Kind = Token::Kind;

bool IsArray(const Token& token) {
  return token.kind == Kind::kExtension &&
         (token.extension == 1 || token.extension == 3);
}

class TreeParser {
 public:
  TreeParser(const Source& source, Arena& arena, Budget& budget)
      : reader_(source, 0, source.size(), budget),
        arena_(arena),
        budget_(budget) {}

  absl::StatusOr<Tree> Parse() {
    Tree tree;
    RETURN_IF_ERROR(ReadNode(tree.root, 0));
    tree.end = reader_.offset();
    return tree;
  }

  bool FindArray() {
    constexpr int kMostValues = 100'000;
    // What the open lists and maps still lack.
    uint64_t awaited = 1;
    bool has_named_keys = true;
    for (int i = 0; i < kMostValues; ++i) {
      const absl::StatusOr<Token> token = reader_.Next(ReadToken);
      if (!token.ok()) return false;
      if (IsArray(*token)) {
        return ExpectList(3, "an array").ok() &&
               Expect(Kind::kList, "a shape").ok();
      }
      if (i < 2)
        has_named_keys &= token->kind == (i == 0 ? Kind::kMap : Kind::kString);
      if (token->kind == Kind::kString &&
          IsPlaceholder(PeekText(token->number)))
        return true;
      if (token->has_body() && !reader_.Skip(token->number, "a value").ok())
        return false;
      if (token->kind == Kind::kList) awaited += token->number;
      if (token->kind == Kind::kMap) awaited += 2 * token->number;
      if (--awaited == 0) return false;
    }
    // The arrays may come after a long history of losses.
    return has_named_keys;
  }

 private:
  absl::Status ReadNode(Node& node, uint64_t depth) {
    node.offset = reader_.offset();
    ASSIGN_OR_RETURN(node.token, reader_.Next(ReadToken));
    const Token& token = node.token;
    if (token.kind == Kind::kList) return ReadItems(node, token.number, depth);
    if (token.kind == Kind::kMap)
      return ReadItems(node, 2 * token.number, depth);
    if (token.kind == Kind::kString) {
      ASSIGN_OR_RETURN(node.text, ReadText(token.number));
      return absl::OkStatus();
    }
    if (IsArray(token)) return ReadArray(node);
    if (token.kind == Kind::kExtension && token.extension == kComplexExtension)
      return ReadComplex(node);
    return reader_.Skip(token.has_body() ? token.number : 0, "a value");
  }

  absl::Status ReadItems(Node& node, uint64_t count, uint64_t depth) {
    // Python's msgpack stops at 511 or 1024, by its version. This also bounds
    // the recursion of all that walks the tree.
    constexpr uint64_t kDeepest = 256;
    RETURN_IF_ERROR(budget_.Check(&Limits::max_depth, depth + 1, "the nesting",
                                  {node.offset}));
    if (depth == kDeepest) {
      return Fault(
          rules::kFlaxStructure,
          absl::StrCat("values are nested more than ", kDeepest, " deep"),
          {node.offset});
    }
    if (count > reader_.remaining())
      return Truncated("a list or a map", count - reader_.remaining(),
                       {node.offset});
    RETURN_IF_ERROR(budget_.Charge(CheckedU64(count) * sizeof(Node),
                                   "memory for the tree"));
    node.items.resize(count);
    for (Node& item : node.items) RETURN_IF_ERROR(ReadNode(item, depth + 1));
    return absl::OkStatus();
  }

  absl::StatusOr<std::string_view> ReadText(uint64_t length) {
    ASSIGN_OR_RETURN(const std::string_view text,
                     reader_.Next([length](Cursor& in) {
                       return in.ReadString(length, "a string");
                     }));
    return arena_.Copy(text, budget_);
  }

  // The start of a string, without moving.
  std::string_view PeekText(uint64_t length) {
    static constexpr uint64_t kEnough = 32;
    return reader_
        .Next([length](const Cursor& in) {
          return Cursor(in).ReadString(std::min(length, kEnough), "a string");
        })
        .value_or("");
  }

  // Returns the token's number.
  absl::StatusOr<uint64_t> Expect(Kind kind, std::string_view what) {
    const uint64_t offset = reader_.offset();
    ASSIGN_OR_RETURN(const Token token, reader_.Next(ReadToken));
    if (token.kind == kind) return token.number;
    return Fault(rules::kMsgpackSyntax, absl::StrCat("expected ", what),
                 {offset});
  }

  absl::Status ExpectList(uint64_t length, std::string_view what) {
    const uint64_t offset = reader_.offset();
    ASSIGN_OR_RETURN(const uint64_t found, Expect(Kind::kList, what));
    if (found == length) return absl::OkStatus();
    return Fault(rules::kMsgpackSyntax, absl::StrCat("expected ", what),
                 {offset});
  }

  absl::Status ExpectEnd(const Node& extension, uint64_t start, uint64_t end) {
    if (end - start == extension.token.number) return absl::OkStatus();
    return Fault(rules::kMsgpackSyntax,
                 absl::StrCat("an extension of ", extension.token.number,
                              " bytes holds a value of ", end - start),
                 {extension.offset});
  }

  // Stops before the data.
  absl::StatusOr<Array> ReadArrayHead() {
    RETURN_IF_ERROR(ExpectList(3, "an array's shape, type and data"));
    ASSIGN_OR_RETURN(const uint64_t rank,
                     Expect(Kind::kList, "an array's shape"));
    RETURN_IF_ERROR(budget_.Check(&Limits::max_rank, rank, "an array's rank",
                                  {reader_.offset()}));
    RETURN_IF_ERROR(
        budget_.Charge(CheckedU64(rank) * sizeof(uint64_t) + sizeof(Array),
                       "memory for the tree"));
    Array array{.shape = Shape(rank)};
    for (uint64_t& size : array.shape) {
      ASSIGN_OR_RETURN(size, Expect(Kind::kUnsigned, "an array's size"));
    }
    ASSIGN_OR_RETURN(const uint64_t name_length,
                     Expect(Kind::kString, "the name of an array's type"));
    ASSIGN_OR_RETURN(array.dtype, ReadText(name_length));
    ASSIGN_OR_RETURN(array.data_length,
                     Expect(Kind::kBytes, "an array's data"));
    array.data_offset = reader_.offset();
    return array;
  }

  absl::Status ReadArray(Node& node) {
    const uint64_t start = reader_.offset();
    ASSIGN_OR_RETURN(Array array, ReadArrayHead());
    const uint64_t length = array.data_length;
    RETURN_IF_ERROR(ExpectEnd(node, start, array.data_offset + length));
    node.array = std::make_unique<Array>(std::move(array));
    return reader_.Skip(length, "an array's data");
  }

  absl::Status ReadComplex(Node& node) {
    constexpr std::string_view kWhat = "a complex number's two floats";
    const uint64_t start = reader_.offset();
    RETURN_IF_ERROR(ExpectList(2, kWhat));
    RETURN_IF_ERROR(budget_.Charge(2 * sizeof(Node), "memory for the tree"));
    node.items.resize(2);
    for (Node& part : node.items) {
      part.token.kind = Kind::kFloat;
      ASSIGN_OR_RETURN(part.token.number, Expect(Kind::kFloat, kWhat));
    }
    return ExpectEnd(node, start, reader_.offset());
  }

  RecordReader reader_;
  Arena& arena_;
  Budget& budget_;
};

}  // namespace

bool IsPlaceholder(std::string_view text) {
  return text.starts_with("//GDAPlaceholder:") ||
         text.starts_with("PLACEHOLDER://");
}

absl::StatusOr<Tree> ParseTree(const Source& source, Arena& arena,
                               Budget& budget) {
  return TreeParser(source, arena, budget).Parse();
}

bool LeadsToArray(const Source& source) {
  Arena arena;
  Budget budget({.max_memory_bytes = 4 << 20});
  return TreeParser(source, arena, budget).FindArray();
}

}  // namespace tensorgate::flax
