// Loads the models in an archive, in three steps:
//
// 1. Each member is loaded as if it were a file in a folder, with the other
//    members beside it. Those that are no models are dropped at once, so that
//    an archive of data takes little memory.
// 2. Members that turned out to be the shards or data files of another are
//    dropped, unless they are dangerous to a loader that is handed them alone.
// 3. The findings and tensors of the rest become the archive's.
#include "loaders/archive.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/pickle.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "containers/tar_archive.h"
#include "containers/zip_archive.h"
#include "containers/zip_names.h"
#include "loaders/format_table.h"
#include "loaders/members.h"
#include "loaders/not_models.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// A member that a limit stopped us from unpacking only looks truncated.
bool IsCutByUs(const Member& member) {
  const Rule* rule = RuleOf(member.damage);
  return rule != nullptr && rule->verdict == Verdict::kUnchecked;
}

// The members by path, and those that are open because a model needs them.
class MemberFiles {
 public:
  MemberFiles(const Input& input, Container& members)
      : input_(input), members_(members) {}

  // Returns the indexes of the members that are files.
  absl::StatusOr<std::vector<size_t>> List(Budget& budget, Findings& findings) {
    constexpr uint64_t kBytesPerPath = 256;
    std::vector<size_t> files;
    // "a" and "./a" are unpacked to one file, and tools differ on which wins.
    absl::flat_hash_map<std::string, size_t> claimed;
    const auto claim = [&](const std::string& path, size_t index) {
      if (path.empty() ||
          claimed.try_emplace(path, index).first->second == index ||
          findings.Has(rules::kDuplicateName))
        return;
      findings.Add(rules::kDuplicateName,
                   absl::StrCat("two members are unpacked to ", Quote(path)));
    };
    for (size_t index = 0; index < members_.size(); ++index) {
      const std::string path = members_.PathOf(index);
      if (path.empty()) continue;
      RETURN_IF_ERROR(budget.Charge(kBytesPerPath + 4 * path.size(),
                                    "memory for an archive's members"));
      files.push_back(index);
      by_path_.try_emplace(path, index);
      claim(path, index);
      if (const ZipArchive* zip = members_.zip()) {
        for (const std::string& other : UnpackedPaths(zip->members()[index]))
          claim(other, index);
      }
    }
    return files;
  }

  std::optional<size_t> Find(std::string_view path) const {
    const auto found = by_path_.find(PlainPath(path));
    if (found == by_path_.end()) return std::nullopt;
    return found->second;
  }

  absl::StatusOr<Member> Open(size_t index) {
    const auto found = kept_.find(index);
    if (found != kept_.end()) return found->second;
    return members_.OpenMember(input_, index);
  }

  void Keep(size_t index, const Member& member) {
    kept_.try_emplace(index, member);
  }
  const std::map<size_t, Member>& kept() const { return kept_; }

 private:
  const Input& input_;
  Container& members_;
  absl::flat_hash_map<std::string, size_t> by_path_;
  std::map<size_t, Member> kept_;
};

// The members beside one model, and which of them it has asked for.
class MemberResolver final : public Resolver {
 public:
  MemberResolver(MemberFiles& files, std::string_view model_path,
                 std::set<size_t>& opened, Budget& budget)
      : files_(files),
        folder_(FolderPrefix(model_path)),
        opened_(opened),
        budget_(budget) {}

 private:
  absl::StatusOr<OpenedFile> OpenChecked(
      std::string_view relative_path) const override {
    const std::optional<size_t> index =
        files_.Find(absl::StrCat(folder_, relative_path));
    if (!index) return Missing(relative_path, "is not in the archive");
    ASSIGN_OR_RETURN(const Member member, files_.Open(*index));
    if (IsCutByUs(member)) return member.damage;
    // Many models could name one large member, and each would read it through.
    if (!opened_.contains(*index)) {
      RETURN_IF_ERROR(budget_.ChargeExpansion(
          Expansion::kUnpacking, member.file.source->size(),
          "reading the members that its models name"));
    }
    files_.Keep(*index, member);
    opened_.insert(*index);
    return member.file;
  }

  MemberFiles& files_;
  std::string folder_;
  std::set<size_t>& opened_;
  Budget& budget_;
};

// A member that is a model, or stands in the place of one.
struct Candidate {
  size_t index;
  Member member;
  LoadContext::Result result;
  std::set<size_t> parts;
};

void ExcuseOurOwnCut(const Member& member, FileReport& report) {
  if (!IsCutByUs(member)) return;
  std::erase_if(report.findings, [](const Finding& finding) {
    return finding.rule->verdict == Verdict::kInvalid;
  });
}

class ArchiveLoader {
 public:
  ArchiveLoader(LoadContext& context, const Input& input, Container& members)
      : context_(context),
        input_(input),
        members_(members),
        files_(input, members) {}

  absl::Status Run() {
    ASSIGN_OR_RETURN(std::vector<size_t> order,
                     files_.List(context_.budget(), context_.findings()));
    // Models that name others go first, or each part of a split model would
    // load all the rest.
    std::ranges::stable_partition(order, [this](size_t index) {
      const Format* claimed = FormatClaimedBy(members_.PathOf(index));
      return claimed != nullptr && claimed->parts != Parts::kNone;
    });
    for (const size_t index : order) LoadMember(index);
    std::erase_if(candidates_, [this](const Candidate& candidate) {
      return IsCoveredByItsOwner(candidate);
    });
    Verify();
    std::ranges::sort(candidates_, {}, &Candidate::index);
    if (!candidates_.empty()) return Assemble();
    RETURN_IF_ERROR(damage_);
    context_.NoteArchiveHoldsNoModel();
    return Fault(
        rules::kUnknownArchive,
        absl::StrCat("no model was found in the ", members_.kind(), " file"));
  }

 private:
  void Report(const std::vector<Finding>& findings, const Member& member) {
    for (const Finding& finding : findings)
      context_.findings().Add(InMember(finding, member));
  }

  Parts PartKind(size_t index) const {
    const auto found = part_of_.find(index);
    return found == part_of_.end() ? Parts::kNone : found->second;
  }

  std::string_view RawName(size_t index) const {
    if (const ZipArchive* zip = members_.zip())
      return zip->members()[index].name;
    if (const TarArchive* tar = members_.tar())
      return tar->members()[index].name;
    return "";
  }

  bool IsShard(size_t index) const {
    return PartKind(index) != Parts::kNone &&
           PartKind(index) != Parts::kRawData;
  }

  void LoadMember(size_t index) {
    Budget::Loan loan(context_.budget());
    const absl::StatusOr<Member> member = files_.Open(index);
    if (!member.ok())
      return ReportUnopened(member.status(), context_.findings());
    CheckByName(context_.scan(), members_, *member, MemberRole::kFileOfFolder);
    Candidate candidate = LoadAlone(index, *member);
    ExcuseOurOwnCut(*member, candidate.result.report);
    if (candidate.parts.empty() && IsNoModel(candidate)) {
      context_.findings().Add(member->damage);
      damage_.Update(member->damage);
      return;
    }
    loan.Keep();
    files_.Keep(index, *member);
    candidates_.push_back(std::move(candidate));
  }

  Candidate LoadAlone(size_t index, const Member& member) {
    // Its owner has read a shard through, with the other shards.
    if (IsShard(index)) {
      return {index, member,
              LoadNested(context_.scan(), member.file, {}, MemoryResolver())};
    }
    std::set<size_t> opened;
    LoadContext::Result result = LoadNested(
        context_.scan(), member.file,
        {.verify_payloads = context_.mode().verify_payloads},
        MemberResolver(files_, member.file.path, opened, context_.budget()));
    if (!opened.empty() && absl::StrContains(RawName(index), '\\')) {
      context_.findings().Add(
          rules::kOtherReading,
          absl::StrCat(
              "member ", Quote(RawName(index)),
              " has a backslash in its name, so the files that it names are "
              "looked for in one folder on Linux and in another on Windows"));
    }
    for (const size_t part : opened) {
      if (PartKind(part) != Parts::kRawData)
        part_of_[part] = result.format->parts;
    }
    return {index, member, std::move(result), opened};
  }

  bool IsNoModel(const Candidate& candidate) {
    const OpenedFile& file = candidate.member.file;
    // Office documents keep printer settings and the like in ".bin" members.
    const bool is_office_data = members_.Has("[Content_Types].xml") &&
                                absl::EndsWith(file.path, ".bin");
    if (IsPlainlyNoModel(is_office_data ? "" : file.path, candidate.result))
      return true;
    if (candidate.result.report.verdict == Verdict::kOk) return false;
    const std::optional<NoModel> no_model =
        AsNoModel(context_.scan(), file, candidate.result.report);
    if (no_model) Report(no_model->findings.list(), candidate.member);
    return no_model.has_value();
  }

  // A tensor is only a part of its member, so all of that is verified now, or
  // else before the first tensor is read. No tensor of a nested scan ever is.
  void Verify() {
    const unsigned threads = input_.file->threads();
    const bool may_wait =
        !context_.mode().verify_payloads && context_.scan().depth == 0;
    for (const auto& [index, member] : files_.kept()) {
      context_.Fail(member.damage);
      if (may_wait && members_.VerifyAtFirstRead(index, threads)) continue;
      // Only the outer member's checksum could want these bytes again.
      KeepingBytes(
          context_.scan().depth > 0 && CurrentAmbient().keeps_bytes,
          [&] { context_.Fail(members_.VerifyMember(index, threads)); });
    }
    if (context_.mode().verify_payloads) members_.VerifyRest(threads);
  }

  // A model can name any member, so naming one must not take it out of the
  // scan.
  bool IsCoveredByItsOwner(const Candidate& candidate) {
    if (!candidate.parts.empty() || PartKind(candidate.index) == Parts::kNone)
      return false;
    if (!IsShard(candidate.index))
      return IsRawData(context_.scan(), candidate.member.file,
                       candidate.result);
    for (const Finding& finding : candidate.result.report.findings) {
      if (IsOfAnotherLoader(*finding.rule))
        context_.findings().Add(InMember(finding, candidate.member));
    }
    return true;
  }

  // The members that are a model, and with their parts lie in a larger one of
  // their family: a SavedModel's checkpoint, or a package's model. Any other
  // model that is named as a part is only being used as data, and stays listed.
  std::set<size_t> InnerModels() const {
    std::set<size_t> inner;
    for (const Candidate& outer : candidates_) {
      for (const size_t part : outer.parts) {
        const auto found =
            std::ranges::lower_bound(candidates_, part, {}, &Candidate::index);
        if (found == candidates_.end() || found->index != part) continue;
        const Format* format = found->result.format;
        const Format& owner = *outer.result.format;
        if (format != nullptr && format != &owner &&
            format->parts != Parts::kNone &&
            Before(format->name, '-') == Before(owner.name, '-') &&
            found->parts.size() < outer.parts.size() &&
            std::ranges::includes(outer.parts, found->parts))
          inner.insert(part);
      }
    }
    return inner;
  }

  // Those with tensors, or if there are none, all.
  std::vector<Candidate*> Principals() {
    const bool any_tensors =
        std::ranges::any_of(candidates_, [](const Candidate& candidate) {
          return candidate.result.report.tensor_count > 0;
        });
    const std::set<size_t> inner = InnerModels();
    std::vector<Candidate*> principals;
    for (Candidate& candidate : candidates_) {
      if (inner.contains(candidate.index)) continue;
      if (!any_tensors || candidate.result.report.tensor_count > 0)
        principals.push_back(&candidate);
    }
    return principals;
  }

  absl::Status Assemble() {
    const std::vector<Candidate*> principals = Principals();
    const bool is_one = principals.size() == 1;
    const bool any_opens =
        std::ranges::any_of(principals, [](const Candidate* candidate) {
          return candidate->result.model.ok();
        });
    for (const Candidate& candidate : candidates_) {
      for (Finding finding : candidate.result.report.findings) {
        if (finding.tensor && !is_one)
          finding.tensor =
              absl::StrCat(candidate.member.name, "/", *finding.tensor);
        finding = InMember(std::move(finding), candidate.member);
        if (!any_opens &&
            finding.rule == RuleOf(candidate.result.model.status()))
          context_.FailWith(finding);
        context_.findings().Add(std::move(finding));
      }
    }
    if (is_one && principals[0]->result.format != nullptr)
      context_.set_format(principals[0]->result.report.format);
    for (Candidate* principal : principals) {
      const LoadContext::Result& result = principal->result;
      if (!result.model.ok()) continue;
      RETURN_IF_ERROR(is_one ? context_.model().Become(*result.state)
                             : context_.model().Include(
                                   result.state, principal->member.name));
    }
    return absl::OkStatus();
  }

  LoadContext& context_;
  const Input& input_;
  Container& members_;
  MemberFiles files_;
  std::vector<Candidate> candidates_;
  // The first fault in unpacking a member that did not look like a model.
  absl::Status damage_;
  // What each member that a model has named is to that model.
  absl::flat_hash_map<size_t, Parts> part_of_;
};

}  // namespace

absl::Status LoadArchive(LoadContext& context, const Input& input,
                         Container& members) {
  return ArchiveLoader(context, input, members).Run();
}

}  // namespace tensorgate
