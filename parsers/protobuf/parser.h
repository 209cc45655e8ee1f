#ifndef TENSORGATE_PARSERS_PROTOBUF_PARSER_H_
#define TENSORGATE_PARSERS_PROTOBUF_PARSER_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "base/source.h"
#include "parsers/protobuf/document.h"

namespace tensorgate::protobuf {

// Code that walks a tree recurses, so no limit admits a deeper one.
inline constexpr uint64_t kDeepestTree = 2000;

// Runs `walk`, which recurses through a tree of this depth, on a stack that has
// room for it.
absl::Status WithStackFor(uint64_t depth,
                          absl::FunctionRef<absl::Status()> walk);

struct ParsedMessage {
  Document document;
  // Null only if the budget allows nothing at all.
  const Field* root = nullptr;
  // How many messages lie inside each other below the root.
  uint64_t depth = 0;

  struct {
    uint64_t count = 0;
    // Of the first.
    uint64_t offset = 0;
    uint32_t number = 0;
    const MessageSpec* message = nullptr;
  } unknown_fields;
};

// Parses all of `source`, which may hold any bytes, as the message type of
// `root`. Payloads are skipped, except that packed varints are streamed through
// to count them. After a failure, `out` holds what came before it.
absl::Status Parse(const Source& source, const FieldSpec& root, Budget& budget,
                   ParsedMessage& out);
// The same for a message in memory. Its offsets count from `bytes`.
absl::Status Parse(ByteSpan bytes, const FieldSpec& root, Budget& budget,
                   ParsedMessage& out);

}  // namespace tensorgate::protobuf

#endif  // TENSORGATE_PARSERS_PROTOBUF_PARSER_H_
