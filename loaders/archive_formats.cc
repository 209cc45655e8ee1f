// The rows of the format table that open containers.
#include <array>
#include <memory>
#include <utility>

#include "base/status_macros.h"
#include "base/utf8.h"
#include "containers/compressed_file.h"
#include "containers/tar_archive.h"
#include "containers/zip_archive.h"
#include "loaders/archive.h"
#include "loaders/format_table.h"
#include "objects/trial.h"
#include "parsers/codecs/codecs.h"
#include "parsers/tar/header.h"
#include "parsers/zip/directory.h"

namespace tensorgate {
namespace {

using Opened = absl::StatusOr<std::unique_ptr<Container>>;

Match MatchZip(const Probe& probe) {
  return StartsLikeZip(probe.head) ? Match::kYes : Match::kNo;
}

Opened OpenZip(LoadContext& context, const Input& input,
               const Probe& /*probe*/) {
  // Some unpackers take a member's name from its local header, so only a file
  // that is named for torch.load may keep any unread.
  const bool may_skip = context.mode().skip_storage_headers &&
                        HasExtension(input.path, ".pt .pth .ckpt .bin");
  ASSIGN_OR_RETURN(
      ZipArchive archive,
      ZipArchive::Open(*input.source, context.model().arena(), context.budget(),
                       context.findings(), may_skip));
  return std::make_unique<ZipArchive>(std::move(archive));
}

Match MatchTar(const Probe& probe) {
  return HasTarChecksum(probe.head) ? Match::kYes : Match::kNo;
}

Opened OpenTar(LoadContext& context, const Input& input,
               const Probe& /*probe*/) {
  return std::make_unique<TarArchive>(
      TarArchive::Open(*input.source, context.model().arena(), context.budget(),
                       context.findings()));
}

// A gzipped vocabulary is no model, and zlib's two bytes of magic occur by
// chance, so those two are judged by what they start with.
Match MatchCompressed(const Probe& probe) {
  const Codec* codec = FindCodec(probe.head);
  if (codec == nullptr) return Match::kNo;
  if (codec->kind != Codec::Kind::kDeflate ||
      objects::MayHoldCompressedPickle(probe.head,
                                       objects::WordLists::kOverlook))
    return Match::kYes;
  if (codec->name != "gzip") return Match::kIfNamedSo;
  std::array<uint8_t, Probe::kHeadBytes> buffer;
  const InflatedStart start = InflateStart(probe.head, buffer);
  const bool is_text =
      !start.content.empty() && IsText(AsText(start.content)) &&
      (start.is_all || start.content.size() >= kTarBlockBytes) &&
      !HasTarChecksum(start.content);
  return is_text ? Match::kIfNamedSo : Match::kYes;
}

Opened OpenCompressed(LoadContext& context, const Input& input,
                      const Probe& probe) {
  // Detection and the readings both come here only for a codec's magic.
  const Codec& codec = *FindCodec(probe.head);
  context.set_format(codec.name);
  return OpenCompressedFile(codec, input, context.budget());
}

}  // namespace

constexpr Format kZipFormat = {.name = "zip",
                               .match = MatchZip,
                               .open = OpenZip,
                               .load_members = LoadArchive};
constexpr Format kTarFormat = {.name = "tar",
                               .match = MatchTar,
                               .open = OpenTar,
                               .load_members = LoadArchive};
constexpr Format kCompressedFormat = {
    .name = "compressed",
    .extensions = ".joblib .7z .pkl.gz .pkl.z .nemo",
    .match = MatchCompressed,
    .open = OpenCompressed,
    .load_members = LoadArchive};

}  // namespace tensorgate
