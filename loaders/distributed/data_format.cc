// A .distcp file that is loaded without its metadata: a run of saves, or of
// compressed ones. Only the metadata says where torch looks for them, so the
// file alone is never `ok`. It is not damaged either, as it would seem to be if
// it were taken for one ZIP archive.

#include <algorithm>
#include <array>

#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "loaders/distributed/formats.h"
#include "loaders/distributed/span.h"
#include "parsers/codecs/codecs.h"
#include "parsers/zip/directory.h"
#include "parsers/zip/end_record.h"

namespace tensorgate {
namespace {

Match MatchData(const Probe& probe) {
  if (!probe.path.ends_with(".distcp")) return Match::kNo;
  const Codec* codec = FindCodec(probe.head);
  return StartsLikeZip(probe.head) ||
                 (codec != nullptr && codec->name == "zstd")
             ? Match::kYes
             : Match::kNo;
}

// The length of the archive that ends at `end`, by its end records. If they are
// not those of torch.save, it is taken to be all that is left.
uint64_t LengthOfLastSave(const Input& input, uint64_t end) {
  // Room for the end records, since torch.save writes no comment.
  const uint64_t tail = std::min<uint64_t>(end, 128);
  const absl::StatusOr<ZipEnd> records =
      ReadZipEnd(SliceSource(input.source, end - tail, tail));
  if (!records.ok()) return end;
  const ZipDirectoryClaim& directory = records->directory();
  return std::min(end, (CheckedU64(directory.offset) + directory.size +
                        (tail - directory.declared_at))
                           .Saturated());
}

absl::Status LoadData(LoadContext& context, const Input& input) {
  std::array<uint8_t, 4> buffer;
  ASSIGN_OR_RETURN(const ByteSpan head, input.source->ReadUpTo(0, buffer));
  // No loader but the checkpoint's own reads a compressed one.
  for (uint64_t end = StartsLikeZip(head) ? input.source->size() : 0;
       end > 0;) {
    const Budget::Loan loan(context.budget());
    const uint64_t length = LengthOfLastSave(input, end);
    end -= length;
    const distributed::Span span{.offset = end, .length = length};
    ASSIGN_OR_RETURN(const LoadContext::Result save,
                     distributed::LoadSpan(context, input, span));
    for (const Finding& finding : save.report.findings) {
      if (finding.severity == Severity::kError)
        context.findings().Add(distributed::InSpan(finding, span));
    }
    RETURN_IF_ERROR(CheckWork());
  }
  return Fault(rules::kUnknownArchive,
               "this is a part of a distributed checkpoint, and no metadata "
               "that was checked names it; give the checkpoint's folder, with "
               "its hidden file .metadata");
}

}  // namespace

// It claims no extension, since a rank with nothing to save leaves an empty
// file, which is no failed download.
constexpr Format kDistributedDataFormat = {
    .name = "pytorch-distcp", .match = MatchData, .load = LoadData};

}  // namespace tensorgate
