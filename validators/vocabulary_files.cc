#include "validators/vocabulary_files.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/tokenizer.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/sentencepiece/model.h"
#include "tensorgate/text.h"
#include "validators/download.h"
#include "validators/sentencepiece/model.h"

namespace tensorgate {
namespace {

constexpr std::array kModelNames = {
    "tokenizer.model",     "spiece.model", "sentencepiece.bpe.model",
    "sentencepiece.model", "spm.model",    "spm_char.model",
    "tiktoken.model",      "source.spm",   "target.spm"};

std::string LowerName(std::string_view path) {
  return absl::AsciiStrToLower(BaseName(path));
}

// Mistral's "tokenizer.model.v3" and "tokenizer.model.v7m1".
bool IsVersionedModel(std::string_view name) {
  return absl::ConsumePrefix(&name, "tokenizer.model.v") &&
         name.find_first_not_of("0123456789m") == std::string_view::npos;
}

// Takes the next line that is not blank; empty at the end.
std::string_view NextLine(Cursor& in) {
  in.TakeWhile(absl::ascii_isspace);
  return in.TakeWhile([](uint8_t c) { return c != '\n' && c != '\r'; });
}

// A token in base64, and its rank.
bool IsTiktokenLine(std::string_view line) {
  Cursor in(AsBytes(absl::StripTrailingAsciiWhitespace(line)));
  const std::string_view token = in.TakeWhile([](uint8_t c) {
    return absl::ascii_isalnum(c) || c == '+' || c == '/' || c == '=';
  });
  // Whisper writes its empty token as "=".
  if (token.size() % 4 != 0 && token != "=") return false;
  in.TakeWhile(absl::ascii_isblank);
  return !in.TakeWhile(absl::ascii_isdigit).empty() && in.at_end();
}

absl::Status CheckTiktoken(Cursor in) {
  for (auto line = NextLine(in); !line.empty(); line = NextLine(in)) {
    if (IsTiktokenLine(line)) continue;
    return Fault(rules::kTokenizerVocabulary,
                 absl::StrCat("expected a token in base64 and its rank, found ",
                              Quote(line, 40)),
                 {in.offset() - line.size()});
  }
  return absl::OkStatus();
}

}  // namespace

bool IsTokenizerModel(std::string_view path) {
  const std::string name = LowerName(path);
  return absl::c_linear_search(kModelNames, name) ||
         name.ends_with(".tiktoken") || IsVersionedModel(name);
}

bool IsRenamedTokenizerModel(std::string_view path, ByteSpan head) {
  return (absl::EndsWithIgnoreCase(path, ".model") ||
          absl::EndsWithIgnoreCase(path, ".spm")) &&
         sentencepiece::StartsLikeModel(head);
}

void CheckTokenizerModel(ByteSpan bytes, Budget& budget, Findings& findings) {
  // A file that the library parses is checked as such, whatever else it is.
  const auto model = sentencepiece::ParseModel(bytes, budget);
  if (model.ok() && !model->pieces.empty())
    return sentencepiece::CheckModel(*model, budget, findings);
  if (Cursor in(bytes); IsTiktokenLine(NextLine(in)))
    return findings.Add(CheckTiktoken(Cursor(bytes)));
  if (const absl::Status message =
          CheckNotErrorText(Prefix(bytes, kDownloadHeadBytes), bytes.size());
      !message.ok())
    return findings.Add(message);
  if (!model.ok()) return findings.Add(model.status());
  findings.Add(rules::kTokenizerVocabulary, "the model has no pieces");
}

bool IsWordList(std::string_view path) {
  const std::string name = LowerName(path);
  return name == "vocab.txt" || name == "merges.txt" || name == "bpe.codes";
}

absl::Status CheckWordList(std::string_view path, ByteSpan head,
                           uint64_t size) {
  // A vocabulary of single characters has no merges.
  if (size == 0 && LowerName(path) != "vocab.txt") return absl::OkStatus();
  RETURN_IF_ERROR(CheckNotFailedTextDownload(head, size));
  // One sentence is no list. A merge is two words and perhaps their count, and
  // the line with the version starts with "#".
  const std::string_view text = absl::StripAsciiWhitespace(AsText(head));
  const bool is_sentence = std::ranges::count(text, ' ') >= 2 &&
                           text.find_first_of("#\r\n") == text.npos &&
                           !absl::ascii_isdigit(text.back());
  return is_sentence ? CheckNotErrorText(head, size) : absl::OkStatus();
}

}  // namespace tensorgate
