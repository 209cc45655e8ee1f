// Parses the Manifest.json of a .mlpackage (modelpackage/src/ModelPackage.cpp
// in coremltools).
//
//   {"fileFormatVersion": "1.0.0",
//    "itemInfoEntries": {ID: {"path", "name", "author", "description"}, ...},
//    "rootModelIdentifier": ID}
#include "parsers/coreml/manifest.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/cursor.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "parsers/json/json_fields.h"
#include "parsers/json/json_tree.h"

namespace tensorgate::coreml {
namespace {

constexpr std::string_view kItemsKey = "itemInfoEntries";

// Takes `letter` as JSON may write it: as it is, or as an escape.
bool ConsumeLetter(Cursor& in, char letter) {
  if (in.Consume(letter)) return true;
  constexpr std::string_view kDigits = "0123456789abcdef";
  const std::array<char, 2> code = {kDigits[letter / 16], kDigits[letter % 16]};
  return in.Consume("\\u00") &&
         absl::EqualsIgnoreCase(in.ReadString(2, "an escape").value_or(""),
                                {code.data(), code.size()});
}

bool HasItemsKey(ByteSpan text) {
  Cursor in(text);
  while (in.ReadUntil('"', "a string").ok()) {
    Cursor key = in;
    if (std::ranges::all_of(
            kItemsKey, [&](char letter) { return ConsumeLetter(key, letter); }))
      return true;
  }
  return false;
}

}  // namespace

// Other programs have manifests of any size, so the file is searched in pieces.
bool MayBeManifest(ByteSpan head, const Source& source) {
  Cursor in(head);
  in.Consume(kByteOrderMark);
  in.TakeWhile(absl::ascii_isspace);
  if (!in.at_end() && !in.Consume('{')) return false;
  constexpr uint64_t kStep = 16 << 10;
  // More than the key takes if every letter is escaped.
  constexpr uint64_t kOverlap = 128;
  std::array<uint8_t, kStep + kOverlap> buffer;
  for (uint64_t offset = 0; offset < source.size(); offset += kStep) {
    const absl::StatusOr<ByteSpan> piece = source.ReadUpTo(offset, buffer);
    if (!piece.ok() || HasItemsKey(*piece)) return true;
  }
  return false;
}

absl::Status ParseManifest(ByteSpan text, Arena& arena, Budget& budget,
                           Manifest& out) {
  Cursor in(text);
  in.Consume(kByteOrderMark);
  ASSIGN_OR_RETURN(const JsonNode tree, ParseJsonTree(in, arena, budget));
  absl::Status status;
  JsonFields fields(tree, "the manifest", status);
  out.version = fields.String("fileFormatVersion");
  out.root_identifier = fields.String("rootModelIdentifier");
  for (const JsonNode& node :
       fields.Member(kItemsKey, JsonNode::Kind::kObject).items) {
    JsonFields item(node, "an item", status);
    RETURN_IF_ERROR(budget.Append(
        out.items,
        Manifest::Item{node.key, item.String("path"), item.String("name"),
                       item.String("author"), node.offset},
        "memory for the manifest"));
  }
  return status;
}

}  // namespace tensorgate::coreml
