#include "loaders/members.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/rules/pickle.h"
#include "base/rules/torch.h"
#include "containers/zip_names.h"
#include "loaders/format_table.h"
#include "loaders/not_models.h"
#include "tensorgate/text.h"
#include "validators/archive_program.h"
#include "validators/companion.h"

namespace tensorgate {
namespace {

// Looking at a member takes about as long as unpacking this much. Charging it
// bounds the number of members, however they are nested.
constexpr uint64_t kBytesPerMember = 8 << 10;

// Empty for a finding that does not concern the model around these bytes.
std::optional<Finding> AsScanned(Finding finding, const Outcome& result) {
  const bool says_no_model =
      result.format == nullptr
          ? SaysNoModel(*finding.rule) || finding.rule == &rules::kPolyglot
          : result.holds_no_model && finding.rule == &rules::kUnknownArchive;
  if (says_no_model) return std::nullopt;
  if (finding.severity == Severity::kError &&
      (finding.rule->verdict == Verdict::kInvalid))
    finding.rule = &rules::kUnscannedBytes;
  return finding;
}

LoadContext::Result ScanNested(const ScanContext& outer, OpenedFile file,
                               absl::FunctionRef<void(Finding)> report) {
  std::optional<OpenOptions> without_key;
  if (outer.options.key) without_key.emplace(outer.options).key.reset();
  const ScanContext scan{without_key ? *without_key : outer.options,
                         outer.budget,
                         outer.findings,
                         outer.scan_nested,
                         outer.depth,
                         outer.in_torchscript,
                         outer.reads};
  LoadContext::Result result =
      LoadNested(scan, std::move(file), {.scan_only = true}, MemoryResolver());
  for (const Finding& finding : result.report.findings) {
    if (std::optional<Finding> scanned = AsScanned(finding, result))
      report(*std::move(scanned));
  }
  return result;
}

}  // namespace

LoadContext::Result LoadNested(
    const ScanContext& outer, OpenedFile file, const LoadMode& mode,
    const Resolver& resolver,
    absl::FunctionRef<absl::Status(LoadContext&, const Input&)> load) {
  Findings findings;
  ScanContext scan = outer.Into(findings);
  ++scan.depth;
  absl::Status allowed = CheckNesting(scan.depth);
  allowed.Update(scan.budget.ChargeExpansion(
      Expansion::kUnpacking, kBytesPerMember, "looking at so many members"));
  LoadContext context(scan, mode, resolver);
  context.WithMainFile(std::move(file), [&](const Input& input) {
    return allowed.ok() ? load(context, input) : allowed;
  });
  return std::move(context).Finish();
}

Finding InMember(Finding finding, const Member& member) {
  std::string place = member.name.empty()
                          ? "once unpacked"
                          : absl::StrCat("member ", Quote(member.name));
  if (finding.offset && member.offset && finding.file.empty()) {
    *finding.offset += *member.offset;
  } else if (finding.offset) {
    absl::StrAppend(&place, ", byte ", *finding.offset);
    finding.offset.reset();
  }
  if (!member.name.empty() || place.find(',') != std::string::npos)
    finding.message = absl::StrCat(place, ": ", finding.message);
  // A shard or a data file is another member of the same container.
  std::string name =
      finding.file.empty()
          ? member.name
          : PlainPath(absl::StrCat(FolderPrefix(member.name), finding.file));
  if (!name.empty() && !finding.member.empty()) name += '/';
  finding.member = name + finding.member;
  finding.file.clear();
  return finding;
}

void CheckByName(const ScanContext& scan, const Container& members,
                 const Member& member, MemberRole role) {
  const auto has = [&](std::string_view name) { return members.Has(name); };
  scan.findings.Add(CheckArchiveProgram(members.kind(), member.name, has));
  if (const std::string other = AsUnzipped(member.name);
      members.kind() == "zip" && other != member.name &&
      (IsNamedLikeModel(other) || !CompanionFormat(other).empty() ||
       has(other))) {
    scan.findings.Add(rules::kZipAmbiguous,
                      absl::StrCat("member ", Quote(member.name), " is ",
                                   Quote(other), " to unzip"));
  }
  const bool is_extra = role == MemberRole::kExtra;
  if ((is_extra && CompanionFormat(member.file.path).empty()) ||
      IsAppleDouble(scan, member.file))
    return;
  Findings findings;
  CheckCompanion(member.file, scan.options.limits, findings,
                 scan.options.allow_globals);
  // A malformed tokenizer or configuration must not keep the weights locked in.
  for (const Finding& finding : findings.list()) {
    if (finding.rule->verdict != Verdict::kInvalid)
      scan.findings.Add(InMember(finding, member));
  }
}

void ScanMember(const ScanContext& scan, const OpenedFile& whole,
                Container& members, size_t index) {
  Budget::Loan loan(scan.budget);
  const absl::StatusOr<Member> member = members.OpenMember(whole, index);
  if (!member.ok()) return ReportUnopened(member.status(), scan.findings);
  scan.findings.Add(member->damage);
  // TorchScript's code has been reported as a whole.
  if (!scan.in_torchscript)
    CheckByName(scan, members, *member, MemberRole::kExtra);
  const auto report = [&](Finding finding) {
    scan.findings.Add(InMember(std::move(finding), *member));
  };
  const LoadContext::Result result = ScanNested(scan, member->file, report);
  if (result.report.tensor_count > 0 || result.has_unlisted_arrays) {
    report(
        {.rule = &rules::kUnnamedArray,
         .severity = Severity::kWarning,
         .message = "holds a model of its own, whose tensors are not listed"});
  }
  // The memory budget also bounds the time that pickles take.
  if (result.format != nullptr) loan.Keep();
}

void ScanRegion(const ScanContext& scan, const Region& region) {
  // The slice does not outlive this call, so it need not own the source.
  const std::shared_ptr<const Source> whole(std::shared_ptr<void>(),
                                            region.source);
  ScanContext outer = scan;
  outer.depth = std::max(scan.depth, region.depth - 1);
  const LoadContext::Result result =
      ScanNested(outer,
                 {.source = std::make_shared<SliceSource>(whole, region.begin,
                                                          region.size())},
                 [&](const Finding& finding) {
                   region.origin.Report(
                       {.rule = finding.rule,
                        .message = finding.message,
                        .offset = region.begin + finding.offset.value_or(0),
                        .globals = finding.globals},
                       scan.findings);
                 });
  if (result.format == nullptr || !result.format->is_in_container()) return;
  region.origin.Report(
      rules::kNestedArchive,
      "is an archive or compressed, and its tensors are not listed",
      region.begin, scan.findings);
}

void ReportUnopened(const absl::Status& fault, Findings& findings) {
  const Rule* rule = RuleOf(fault);
  // Listing the archive has said why a member has no data that can be read.
  const bool is_known = rule != nullptr && rule != &rules::kOverLimit &&
                        rule != &rules::kOutOfMemory &&
                        findings.verdict() != Verdict::kOk;
  if (!is_known) findings.Add(fault);
}

}  // namespace tensorgate
