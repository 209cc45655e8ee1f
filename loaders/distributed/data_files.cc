#include "loaders/distributed/data_files.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "loaders/distributed/formats.h"
#include "loaders/members.h"
#include "loaders/readings.h"
#include "parsers/zip/directory.h"
#include "tensorgate/text.h"
#include "validators/containment.h"
#include "validators/distributed/whole_file.h"

namespace tensorgate::distributed {
namespace {

// FileSystemReader joins the path to the folder unchecked. A check of a folder
// trusts a model with its parts, so the name must be that of a part too.
absl::Status CheckPath(std::string_view path) {
  RETURN_IF_ERROR(CheckRelativePath(path));
  if (path.ends_with(".distcp")) return absl::OkStatus();
  return Fault(rules::kTorchStructure,
               absl::StrCat("the metadata names the file ", Quote(path),
                            ", which does not end in .distcp"));
}

class DataFile {
 public:
  DataFile(LoadContext& context, const Input& file)
      : context_(context), file_(file) {}

  // Returns whether every span was loaded.
  absl::StatusOr<bool> Load(std::vector<const Span*>& spans, SpanLoader load) {
    std::ranges::stable_sort(spans, {}, &Span::offset);
    bool all_loaded = true;
    for (const Span* span : spans) {
      absl::Status status = Claim(*span);
      if (status.ok()) status = load(file_, *span);
      context_.Fail(At(status, {span->offset, span->name}));
      all_loaded &= status.ok();
      RETURN_IF_ERROR(CheckWork());
      // Every further span is missing too, or as much over the limit.
      if (absl::IsOutOfRange(status) || absl::IsResourceExhausted(status))
        return false;
    }
    ScanGap(file_.source->size());
    RETURN_IF_ERROR(FollowReadings(spans, all_loaded));
    return all_loaded;
  }

 private:
  absl::Status Claim(const Span& span) {
    const uint64_t size = file_.source->size();
    const CheckedU64 end = CheckedU64(span.offset) + span.length;
    if (!end.AtMost(size)) return Truncated("its data", end.Saturated() - size);
    // Otherwise a small file could have us load one save without end.
    if (span.offset < covered_)
      return Fault(rules::kOverlap, "its data overlaps that of another item");
    ScanGap(span.offset);
    covered_ = end.Saturated();
    return absl::OkStatus();
  }

  void ScanGap(uint64_t end) {
    if (end == covered_) return;
    context_.findings().Add(rules::kUnaccountedBytes,
                            absl::StrCat("the metadata does not account for ",
                                         Count(end - covered_, "byte")),
                            {covered_});
    const Budget::Loan loan(context_.budget());
    ScanRegion(context_.scan(),
               {file_.source.get(), covered_, end, {}, context_.scan().depth});
  }

  absl::Status FollowReadings(std::span<const Span* const> spans,
                              bool all_loaded) {
    std::array<uint8_t, Probe::kHeadBytes> buffer;
    ASSIGN_OR_RETURN(const ByteSpan head, file_.source->ReadUpTo(0, buffer));
    FollowOtherReadings(context_.scan(), file_, {head, *file_.source},
                        &kDistributedDataFormat);
    const bool is_one_save = spans[0]->length == file_.source->size() &&
                             spans[0]->transforms.empty();
    if (!all_loaded || is_one_save || !StartsLikeZip(head))
      return absl::OkStatus();
    const bool is_plain = !context_.findings().Has(rules::kUnaccountedBytes) &&
                          std::ranges::all_of(spans, [](const Span* span) {
                            return span->transforms.empty();
                          });
    context_.findings().Add(ValidateAsOneArchive(*file_.source, is_plain));
    return absl::OkStatus();
  }

  LoadContext& context_;
  const Input& file_;
  // The end of the last span.
  uint64_t covered_ = 0;
};

}  // namespace

bool LoadDataFiles(LoadContext& context, std::span<const Span> spans,
                   SpanLoader load) {
  std::map<std::string_view, std::vector<const Span*>> by_file;
  for (const Span& span : spans) by_file[span.path].push_back(&span);
  bool all_loaded = true;
  for (auto& [path, of_file] : by_file) {
    const absl::Status allowed = CheckPath(path);
    context.Fail(allowed);
    bool spans_loaded = false;
    const auto load_file = [&](const Input& file) -> absl::Status {
      ASSIGN_OR_RETURN(spans_loaded,
                       DataFile(context, file).Load(of_file, load));
      return absl::OkStatus();
    };
    all_loaded &=
        allowed.ok() && context.WithSibling(path, load_file) && spans_loaded;
  }
  return all_loaded;
}

}  // namespace tensorgate::distributed
