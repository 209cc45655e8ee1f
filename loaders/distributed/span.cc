#include "loaders/distributed/span.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "containers/unpack.h"
#include "loaders/members.h"
#include "model/joined.h"
#include "parsers/codecs/codecs.h"
#include "parsers/codecs/stream.h"
#include "tensorgate/text.h"

namespace tensorgate::distributed {
namespace {

const Codec& Zstd() { return *FindCodec(AsBytes("\x28\xB5\x2F\xFD")); }

// ExtensionRegistry knows only this one, and a program may register others.
absl::Status CheckTransforms(const Span& span) {
  const std::string_view last = span.transforms.back();
  if (span.transforms.size() == 1 &&
      (last == "stream.zstd/1" || last.starts_with("stream.zstd/1.")))
    return absl::OkStatus();
  return Fault(
      rules::kUnsupportedFormat,
      absl::StrCat("it went through ",
                   Count(span.transforms.size(), "transform"), " ending in ",
                   Quote(last), ", and only one stream.zstd/1 can be undone"));
}

// The content of a compressed span, from some offset on.
class UnpackingStream final : public ByteStream {
 public:
  UnpackingStream(const Source& file, uint64_t offset, uint64_t length)
      : stream_(Zstd(), file, offset, length, kChunkDecoderBytes) {}

  absl::Status Read(MutableByteSpan out) override {
    if (stream_.Read(out) == out.size()) return absl::OkStatus();
    RETURN_IF_ERROR(stream_.status());
    return Fault(rules::kTruncated, "the file changed after it was opened");
  }

  absl::Status Skip(uint64_t length) {
    std::array<uint8_t, 4096> scratch;
    while (length > 0) {
      const MutableByteSpan piece = Prefix(scratch, length);
      RETURN_IF_ERROR(Read(piece));
      length -= piece.size();
    }
    return absl::OkStatus();
  }

 private:
  CompressedStream stream_;
};

}  // namespace

absl::StatusOr<LoadContext::Result> LoadSpan(const LoadContext& context,
                                             const Input& file,
                                             const Span& span) {
  OpenedFile save{.path = "span",
                  .archive_path = file.outermost_path(),
                  .offset = std::nullopt};
  if (span.transforms.empty()) {
    save.source =
        std::make_shared<SliceSource>(file.source, span.offset, span.length);
    if (file.offset) save.offset = *file.offset + span.offset;
  } else {
    RETURN_IF_ERROR(CheckTransforms(span));
    ASSIGN_OR_RETURN(UnpackedBytes unpacked,
                     Unpack({&Zstd(), file.source, span.offset, span.length},
                            context.budget()));
    RETURN_IF_ERROR(unpacked.damage);
    save.source = std::move(unpacked.source);
  }
  // The key selects among the checkpoint's items, and not within one.
  OpenOptions options = context.options();
  options.key.reset();
  const ScanContext& outer = context.scan();
  return LoadNested({options, outer.budget, outer.findings, outer.scan_nested,
                     outer.depth, outer.in_torchscript, outer.reads},
                    std::move(save),
                    {.verify_payloads = context.mode().verify_payloads},
                    MemoryResolver());
}

Finding InSpan(Finding finding, const Span& span) {
  finding.offset =
      span.offset + (span.transforms.empty() ? finding.offset.value_or(0) : 0);
  finding.tensor.reset();
  // Without a name, the same note about every span is reported once.
  if (finding.severity != Severity::kNote && !span.name.empty())
    finding.tensor = std::string(Shortened(span.name));
  return finding;
}

absl::StatusOr<Storage*> AddSpanStorage(ModelBuilder& model, const Input& file,
                                        const Span& span,
                                        const Storage& inner) {
  ASSIGN_OR_RETURN(Storage* const storage,
                   model.AddStorage(file, span.offset, inner.length));
  storage->crc32 = inner.crc32;
  if (span.transforms.empty()) {
    storage->offset += inner.offset;
    return storage;
  }
  storage->decoder =
      [offset = span.offset, length = span.length, skipped = inner.offset](
          const Source& source) -> absl::StatusOr<std::unique_ptr<ByteStream>> {
    auto stream = std::make_unique<UnpackingStream>(source, offset, length);
    RETURN_IF_ERROR(stream->Skip(skipped));
    return stream;
  };
  return storage;
}

}  // namespace tensorgate::distributed
