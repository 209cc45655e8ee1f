// Lints chat templates, which are Jinja programs that loaders run on every
// prompt. Where a loader renders one without a sandbox, the template can follow
// attributes from any object to Python's builtins, and so run any code:
//
//   {{ cycler.__init__.__globals__.os.popen("id") }}
//
// We split the code into tokens, and look through the last five at a time for
// the names that such a path needs. docs/formats/gguf.md lists the patterns.
#include "validators/chat_template.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/rules/gguf.h"
#include "base/slice.h"
#include "openssl/sha.h"
#include "parsers/gguf/jinja.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// These count anywhere inside a string, because format() and a filter's
// attribute= argument follow dotted paths. A bare "__init__" is not among them,
// because prompts mention "__init__.py".
constexpr std::string_view kSpecialNames[] = {
    "__base__",         "__bases__",   "__builtins__",  "__class__",
    "__closure__",      "__code__",    "__dict__",      "__func__",
    "__getattribute__", "__globals__", "__import__",    "__init__.__",
    "__loader__",       "__mro__",     "__reduce__",    "__reduce_ex__",
    "__self__",         "__spec__",    "__subclasses__"};

// Attributes that lead to a frame or its globals without any "__".
constexpr std::string_view kFrameAttributes[] = {
    "ag_frame", "cr_frame",     "f_back",  "f_builtins", "f_globals",
    "f_locals", "func_globals", "gi_code", "gi_frame",   "tb_frame"};

// Jinja's own globals. Honest templates do not subscript these, and doing so
// looks up an attribute whose name can be computed.
constexpr std::string_view kHelpers[] = {"cycler", "joiner", "lipsum", "self"};

bool IsAmong(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

std::optional<std::string> InternalsInString(std::string_view text) {
  if (text == "__init__" || IsAmong(text, kFrameAttributes))
    return std::string(text);
  for (size_t at = text.find("__"); at != std::string_view::npos;
       at = text.find("__", at + 1)) {
    for (const std::string_view name : kSpecialNames) {
      if (DropPrefix(text, at).starts_with(name)) return std::string(name);
    }
  }
  return std::nullopt;
}

bool IsSymbol(const JinjaToken& token, std::string_view text) {
  return token.kind == JinjaToken::kSymbol && token.text == text;
}

bool IsName(const JinjaToken& token, std::string_view text) {
  return token.kind == JinjaToken::kName && token.text == text;
}

// Merges strings that are adjacent or joined by "~" or "+", so that "__cl" ~
// "ass__" is seen as one name.
class FoldingLexer {
 public:
  explicit FoldingLexer(std::string_view jinja) : lexer_(jinja) {}

  std::optional<JinjaToken> Next() {
    std::optional<JinjaToken> token = lexer_.Next();
    while (token && token->kind == JinjaToken::kString) {
      JinjaLexer ahead = lexer_;
      std::optional<JinjaToken> next = ahead.Next();
      if (next && (IsSymbol(*next, "~") || IsSymbol(*next, "+")))
        next = ahead.Next();
      if (!next || next->kind != JinjaToken::kString) break;
      token->text += next->text;
      lexer_ = ahead;
    }
    return token;
  }

 private:
  JinjaLexer lexer_;
};

// The last few tokens, the latest first.
using Recent = std::array<JinjaToken, 5>;

// The attr filter gets any attribute by name, so we accept it only with a
// literal string, which is then checked like any other.
bool IsComputedAttr(const Recent& recent) {
  return IsSymbol(recent[4], "|") && IsName(recent[3], "attr") &&
         IsSymbol(recent[2], "(") &&
         !(recent[1].kind == JinjaToken::kString && IsSymbol(recent[0], ")"));
}

std::optional<std::string> InternalsIn(const Recent& recent) {
  const JinjaToken& token = recent[0];
  if (IsComputedAttr(recent)) return "attr() of a computed name";
  if (token.kind == JinjaToken::kString) return InternalsInString(token.text);
  if (IsSymbol(token, "[") && recent[1].kind == JinjaToken::kName &&
      IsAmong(recent[1].text, kHelpers) && !IsSymbol(recent[2], ".")) {
    return absl::StrCat(recent[1].text, "[...]");
  }
  if (token.kind != JinjaToken::kName) return std::nullopt;
  const bool special =
      token.text.starts_with('_') && absl::StrContains(token.text, "__");
  if (IsSymbol(recent[1], ".") &&
      (special || IsAmong(token.text, kFrameAttributes)))
    return token.text;
  return InternalsInString(token.text);
}

void AddWithText(const Rule& rule, std::string message, Place place,
                 std::string_view jinja, Findings& findings) {
  constexpr size_t kLongestKept = 1 << 20;
  findings.Add(Finding{
      .rule = &rule,
      .severity = rule.severity,
      .message = std::move(message),
      .offset = place.offset,
      .chat_template = std::string(jinja.size() <= kLongestKept ? jinja : "")});
}

std::string Sha256(std::string_view text) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(AsBytes(text).data(), text.size(), digest.data());
  return absl::BytesToHexString(AsText(digest));
}

}  // namespace

std::optional<std::string> FindPythonInternals(std::string_view jinja) {
  FoldingLexer lexer(jinja);
  Recent recent;
  while (std::optional<JinjaToken> token = lexer.Next()) {
    std::shift_right(recent.begin(), recent.end(), 1);
    recent[0] = *std::move(token);
    if (std::optional<std::string> found = InternalsIn(recent)) return found;
  }
  return std::nullopt;
}

void NoteChatTemplate(std::string_view jinja, std::string_view holder,
                      Place place, Findings& findings) {
  AddWithText(rules::kChatTemplate,
              absl::StrCat(holder, " holds a chat template of ",
                           Count(jinja.size(), "byte"), " with SHA-256 ",
                           Sha256(jinja), "; it was not rendered"),
              place, jinja, findings);
}

void LintChatTemplate(std::string_view jinja, std::string_view holder,
                      Place place, Findings& findings) {
  const std::optional<std::string> found = FindPythonInternals(jinja);
  if (!found) return;
  AddWithText(
      rules::kUnsafeTemplate,
      absl::StrCat(holder,
                   " holds a chat template that reaches for Python internals: ",
                   Quote(*found)),
      place, jinja, findings);
}

}  // namespace tensorgate
