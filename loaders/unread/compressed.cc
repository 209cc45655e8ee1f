#include <algorithm>
#include <array>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "loaders/unread/formats.h"
#include "objects/sniff.h"
#include "parsers/codecs/codecs.h"

namespace tensorgate {
namespace {

// A gzipped vocabulary is no model, and zlib's two bytes of magic occur by
// chance, so those two are judged by what they start with.
Match MatchCompressed(const Probe& probe) {
  const Codec* codec = FindCodec(probe.head);
  if (codec == nullptr) return Match::kNo;
  if (codec->kind != Codec::Kind::kDeflate ||
      torch::MayHoldCompressedPickle(probe.head, torch::WordLists::kOverlook))
    return Match::kYes;
  if (codec->name != "gzip") return Match::kIfNamedSo;
  std::array<uint8_t, Probe::kHeadBytes> buffer;
  const ByteSpan content = InflateStart(probe.head, buffer).content;
  return content.empty() || !IsText(AsText(content)) ? Match::kYes
                                                     : Match::kIfNamedSo;
}

absl::Status RefuseCompressed(LoadContext& context, const Input& input) {
  ASSIGN_OR_RETURN(
      const ByteSpan head,
      input.source->Fetch(
          0, std::min<uint64_t>(input.source->size(), Probe::kHeadBytes),
          context.model().arena(), context.budget(), "the magic"));
  const Codec* codec = FindCodec(head);
  if (codec == nullptr)
    return Fault(rules::kUnknownFormat, "the file changed while it was read");
  context.set_format(codec->name);
  const bool is_archive = codec->kind == Codec::Kind::kArchive;
  return Fault(
      rules::kUnsupportedFormat,
      absl::StrCat(
          "tensorgate does not read ", codec->name,
          is_archive ? " archives" : "-compressed files, such as joblib writes",
          "; there may be a pickle inside, so unpack it and check that"));
}

}  // namespace

constexpr Format kCompressedFormat = {"compressed",
                                      ".joblib .7z .pkl.gz .pkl.z",
                                      MatchCompressed, RefuseCompressed};

}  // namespace tensorgate
