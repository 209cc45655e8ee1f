// Reads XML with expat, and accepts only what pugixml reads in the same way.
//
// OpenVINO's pugixml is not a conforming parser. It takes the first of two
// attributes or roots, skips text before the root, and leaves unknown entities
// as they are. expat refuses all of those. Two differences remain in
// well-formed files, and we refuse them here:
//
//   - pugixml skips a DOCTYPE, while expat applies its entities and defaults.
//   - OpenVINO guesses the encoding of a file, but takes one in memory for
//     UTF-8.
#include "parsers/openvino/xml.h"

#include <expat.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/openvino.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"

namespace tensorgate::openvino {
namespace {

constexpr uint64_t kChunkBytes = 64 << 10;

// One run of expat over a file.
class Session {
 public:
  Session(Budget& budget, XmlHandler& handler)
      : budget_(budget), handler_(handler) {}

  // Parses the bytes from `start` on.
  absl::Status Run(const Source& source, uint64_t start) {
    start_ = start;
    Ambient ambient = CurrentAmbient();
    ambient.callback_context = this;
    RunIn(ambient, [&] { RunExpat(source); });
    return failure_;
  }

 private:
  // expat's allocator takes no argument that could lead to the budget.
  static Session& Running() {
    return *static_cast<Session*>(CurrentAmbient().callback_context);
  }

  void RunExpat(const Source& source) {
    static constexpr XML_Memory_Handling_Suite kMemory = {Allocate, Reallocate,
                                                          Free};
    parser_ = XML_ParserCreate_MM("UTF-8", &kMemory, nullptr);
    if (parser_ == nullptr) return failure_.Update(OutOfMemory());
    XML_SetElementHandler(parser_, OnStart, OnEnd);
    XML_SetCharacterDataHandler(parser_, OnText);
    XML_SetDefaultHandler(parser_, OnOtherMarkup);
    XML_SetXmlDeclHandler(parser_, OnDeclaration);
    XML_SetStartDoctypeDeclHandler(parser_, OnDoctype);
    failure_.Update(Feed(source));
    XML_ParserFree(parser_);
  }

  // Precedes each block, so that freeing it can give its charge back.
  struct alignas(std::max_align_t) BlockHeader {
    uint64_t charged;
  };

  static absl::Status OutOfMemory() {
    return Fault(rules::kOutOfMemory, "no memory is left to parse the XML");
  }

  static void* Allocate(size_t size) { return Reallocate(nullptr, size); }

  static void* Reallocate(void* block, size_t size) {
    Session& session = Running();
    const uint64_t total = (CheckedU64(size) + sizeof(BlockHeader)).Saturated();
    const absl::Status charged =
        session.budget_.Charge(total, "memory for the XML parser");
    session.failure_.Update(charged);
    if (!charged.ok()) return nullptr;
    BlockHeader* const old =
        block == nullptr ? nullptr : static_cast<BlockHeader*>(block) - 1;
    const uint64_t old_total = old == nullptr ? 0 : old->charged;
    auto* const header = static_cast<BlockHeader*>(std::realloc(old, total));
    if (header == nullptr) return nullptr;
    session.budget_.Refund(old_total);
    header->charged = total;
    return header + 1;
  }

  static void Free(void* block) {
    if (block == nullptr) return;
    BlockHeader* const header = static_cast<BlockHeader*>(block) - 1;
    Running().budget_.Refund(header->charged);
    std::free(header);
  }

  // expat may make a few more calls after it was told to stop.
  template <typename Step>
  static void Handle(Step step) {
    Session& session = Running();
    if (!session.failure_.ok()) return;
    const absl::Status status = step(session);
    if (status.ok()) return;
    session.failure_ = At(status, {session.offset()});
    XML_StopParser(session.parser_, XML_FALSE);
  }

  static void OnStart(void* /*data*/, const char* name,
                      const char** attributes) {
    Handle([&](Session& session) {
      return session.handler_.Start({name, session.offset(), attributes});
    });
  }

  static void OnEnd(void* /*data*/, const char* /*name*/) {
    Handle([](Session& session) { return session.handler_.End(); });
  }

  static void OnText(void* /*data*/, const char* text, int length) {
    Handle([&](Session& session) {
      return session.handler_.Text({text, static_cast<size_t>(length)});
    });
  }

  static void OnOtherMarkup(void* data, const char* /*text*/, int /*length*/) {
    OnText(data, " ", 1);
  }

  static void OnDeclaration(void* /*data*/, const char* /*version*/,
                            const char* encoding, int /*standalone*/) {
    if (encoding == nullptr || absl::EqualsIgnoreCase(encoding, "utf-8") ||
        absl::EqualsIgnoreCase(encoding, "utf8") ||
        absl::EqualsIgnoreCase(encoding, "us-ascii"))
      return;
    Handle([&](Session& /*session*/) {
      return Fault(rules::kXmlFeature,
                   absl::StrCat("the XML declares the encoding ",
                                Quote(encoding), "; only UTF-8 is read"));
    });
  }

  static void OnDoctype(void* /*data*/, const char* /*name*/,
                        const char* /*system_id*/, const char* /*public_id*/,
                        int /*has_subset*/) {
    Handle([](Session& /*session*/) {
      return Fault(rules::kXmlFeature,
                   "the XML has a DOCTYPE, which OpenVINO never writes");
    });
  }

  uint64_t offset() const {
    return start_ + std::max<int64_t>(XML_GetCurrentByteIndex(parser_), 0);
  }

  absl::Status Feed(const Source& source) {
    uint64_t next = start_;
    do {
      const uint64_t size = std::min(source.size() - next, kChunkBytes);
      auto* const buffer = static_cast<uint8_t*>(
          XML_GetBuffer(parser_, static_cast<int>(kChunkBytes)));
      if (buffer == nullptr) return OutOfMemory();
      RETURN_IF_ERROR(source.ReadAt(next, {buffer, size}));
      next += size;
      if (XML_ParseBuffer(parser_, static_cast<int>(size),
                          next == source.size()) != XML_STATUS_OK)
        return At(SyntaxFault(), {offset()});
    } while (next < source.size());
    return absl::OkStatus();
  }

  absl::Status SyntaxFault() const {
    switch (const XML_Error error = XML_GetErrorCode(parser_)) {
      case XML_ERROR_NO_MEMORY:
        return OutOfMemory();
      case XML_ERROR_NO_ELEMENTS:
      case XML_ERROR_UNCLOSED_TOKEN:
      case XML_ERROR_PARTIAL_CHAR:
      case XML_ERROR_UNCLOSED_CDATA_SECTION:
        return Fault(rules::kTruncated,
                     "the XML ends before its root element does");
      case XML_ERROR_BAD_CHAR_REF:
        return Fault(rules::kXmlFeature,
                     "the XML refers to a character that XML forbids");
      default:
        return Fault(rules::kXmlSyntax, absl::StrCat("the XML is malformed: ",
                                                     XML_ErrorString(error)));
    }
  }

  Budget& budget_;
  XmlHandler& handler_;
  XML_Parser parser_ = nullptr;
  uint64_t start_ = 0;
  absl::Status failure_;
};

// Returns the offset of the first markup. XML allows no white space before its
// declaration, but pugixml does, and models from templates have some.
absl::StatusOr<uint64_t> FindStart(const Source& source) {
  std::array<uint8_t, 512> buffer;
  ASSIGN_OR_RETURN(const ByteSpan head, source.ReadUpTo(0, buffer));
  Cursor in(Prefix(head, buffer.size() - 4));
  in.Consume(kByteOrderMark);
  in.TakeWhile(
      [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  // expat switches to UTF-16 on these, whatever encoding it was given.
  const std::string_view first =
      Prefix(DropPrefix(AsText(head), in.offset()), 2);
  if (HasUtf16ByteOrderMark(first) || absl::StrContains(first, '\0')) {
    return Fault(rules::kXmlFeature,
                 "the XML is in UTF-16 or UTF-32; only UTF-8 is read", {0});
  }
  return in.offset();
}

}  // namespace

std::optional<std::string_view> XmlTag::Attribute(
    std::string_view wanted) const {
  for (const char* const* pair = attributes; *pair != nullptr; pair += 2) {
    if (pair[0] == wanted) return pair[1];
  }
  return std::nullopt;
}

absl::Status ParseXml(const Source& source, Budget& budget,
                      XmlHandler& handler) {
  ASSIGN_OR_RETURN(const uint64_t start, FindStart(source));
  return Session(budget, handler).Run(source, start);
}

}  // namespace tensorgate::openvino
