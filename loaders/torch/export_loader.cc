// Loads a .pt2 archive, as load_pt2() in torch/export/pt2_archive/_package.py
// does. Beneath the root folder, each program NAME has:
//
//   models/NAME.json                           its graph
//   data/sample_inputs/NAME.pt                 a torch.save, or nothing
//   data/weights/NAME_weights_config.json      the member and the layout of
//   data/constants/NAME_constants_config.json  each tensor, by its name
//
// A tensor's member lies beside its configuration, and is a raw storage or a
// torch.save. Every other member is scanned, since another loader might read
// it.

#include "loaders/torch/export_loader.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "containers/zip_storage.h"
#include "loaders/members.h"
#include "loaders/torch/formats.h"
#include "loaders/torch/sample_inputs.h"
#include "loaders/torch/zip_kind.h"
#include "objects/publish.h"
#include "parsers/json/json_tree.h"
#include "tensorgate/text.h"
#include "validators/export/names.h"
#include "validators/export/payload.h"
#include "validators/export/program.h"
#include "validators/export/schema.h"

namespace tensorgate::torch {
namespace {

constexpr std::string_view kSettings =
    "archive_format archive_version byteorder version .data/version "
    ".data/serialization_id";

class ExportDetails final : public FormatDetails {
 public:
  Value::Map Metadata(size_t /*max_list_items*/) const override { return {}; }
  // transformers refuses a file that does not say which framework wrote it.
  Value::Map ConversionMetadata() const override { return {{"format", "pt"}}; }
  Value::Map Operators() const override {
    return {operators_.begin(), operators_.end()};
  }

  // The table outlives the graph and its budget, so it has bounds of its own.
  void CountOperators(const JsonNode& program) {
    constexpr size_t kMostNames = 1000;
    constexpr size_t kLongestName = 128;
    for (const JsonNode& node :
         program.At("graph_module").At("graph").At("nodes").items) {
      const std::string name(
          Prefix(absl::StripPrefix(node.At("target").text, "torch.ops."),
                 kLongestName));
      const bool fits =
          operators_.size() < kMostNames || operators_.contains(name);
      ++operators_[fits ? name : "other"];
    }
  }

 private:
  std::map<std::string, uint64_t> operators_;
};

class ExportLoader {
 public:
  ExportLoader(LoadContext& context, const Input& input, ZipArchive& archive,
               std::string_view root)
      : context_(context),
        input_(input),
        archive_(archive),
        root_(root),
        uses_(archive.size()) {}

  absl::Status Load() {
    archive_.DetectMissingCrcs([](const ZipMember&) { return true; });
    absl::Status status = ReadSettings();
    bool has_program = false;
    for (const ZipMember& member : archive_.members()) {
      if (member.is_folder() ||
          !absl::StartsWithIgnoreCase(LocalName(member), "models/"))
        continue;
      has_program = true;
      status.Update(LoadProgram(member));
    }
    if (!has_program) {
      status.Update(Fault(rules::kTorchExport,
                          "a .pt2 archive without an exported program"));
    }
    AccountForMembers(/*note_extras=*/status.ok());
    context_.model().AddDetails(std::move(details_));
    if (context_.mode().verify_payloads) {
      archive_.Verify(input_.file->threads(), [&](const ZipMember& member) {
        return UseOf(member).tensor;
      });
    }
    return status;
  }

 private:
  struct Use {
    // Whether it has been judged as JSON or as a torch.save.
    bool is_checked = false;
    // For a raw storage: the first tensor in it, and that tensor's type.
    const Storage* storage = nullptr;
    std::optional<std::string_view> tensor;
    DType dtype = DType::kUnknown;
  };

  // A program, and the names of its tensors so far.
  struct Program {
    std::string_view name;
    std::vector<std::string_view> stored;
  };

  Use& UseOf(const ZipMember& member) {
    return uses_[archive_.IndexOf(member)];
  }

  const ZipMember* Find(std::string_view name) const {
    return archive_.Find(absl::StrCat(root_, name));
  }

  absl::StatusOr<const ZipMember*> Require(std::string_view name) const {
    if (const ZipMember* const member = Find(name)) return member;
    return Fault(rules::kTorchStructure,
                 absl::StrCat("the archive has no member ", Quote(name)));
  }

  // Empty if the member lies outside the root folder.
  std::string_view LocalName(const ZipMember& member) const {
    return absl::StartsWithIgnoreCase(member.name, root_)
               ? DropPrefix(member.name, root_.size())
               : std::string_view();
  }

  // The start of a setting, which is enough to tell it from the known values.
  absl::StatusOr<std::string_view> ReadSetting(std::string_view name) {
    ASSIGN_OR_RETURN(const ZipMember* const member, Require(name));
    ASSIGN_OR_RETURN(
        const MutableByteSpan room,
        context_.model().arena().Allocate(16, context_.budget(), "a setting"));
    ASSIGN_OR_RETURN(const ByteSpan head, archive_.ReadHead(*member, room));
    return AsText(head);
  }

  absl::Status ReadSettings() {
    if (Find("archive_version") == nullptr)
      return Fault(rules::kTorchExport, "a .pt2 archive without a version");
    ASSIGN_OR_RETURN(const std::string_view format,
                     ReadSetting("archive_format"));
    ASSIGN_OR_RETURN(const std::string_view version,
                     ReadSetting("archive_version"));
    if (format != "pt2" || version != "0") {
      context_.findings().Add(
          rules::kUnsupportedVersion,
          absl::StrCat("the archive's format ", Quote(format), " of version ",
                       Quote(version), " is not known"));
    }
    if (Find("byteorder") == nullptr) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::string_view order, ReadSetting("byteorder"));
    big_endian_ = order == "big";
    if (order == "little") return absl::OkStatus();
    if (!big_endian_) {
      return Fault(rules::kTorchStructure,
                   absl::StrCat("the byte order ", Quote(order),
                                " is neither little nor big"));
    }
    context_.findings().Add(rules::kByteOrderDiffers,
                            "the archive is big-endian, which "
                            "torch.export.load does not take into account");
    return absl::OkStatus();
  }

  absl::Status LoadProgram(const ZipMember& member) {
    Program program{.name = DropPrefix(LocalName(member), sizeof "models")};
    // torch cuts off five code points, whatever they are, and finds the
    // program's other members by what is left.
    if (!absl::ConsumeSuffix(&program.name, ".json")) {
      return Fault(rules::kTorchExport,
                   member.label() +
                       " is a program to torch, and is not checked since its "
                       "name does not end in .json",
                   {member.header_offset});
    }
    for (const std::string_view kind : {"weights", "constants"}) {
      if (Find(absl::StrCat("data/", kind, "/", program.name, ".pt"))) {
        return Fault(rules::kTorchExport,
                     "a .pt2 archive in the layout of PyTorch 2.8, whose "
                     "program and weights are not checked");
      }
    }
    absl::Status status = LoadTensors(program, "weights");
    status.Update(LoadTensors(program, "constants"));
    status.Update(CheckInputs(program));
    // The graph is large, and nothing of it is kept.
    const Budget::Loan loan(context_.budget());
    Arena arena;
    status.Update(
        WithJson(member, arena, [&](const JsonNode& tree, Findings& findings) {
          details_->CountOperators(tree);
          return torch_export::CheckProgram(tree, program.stored,
                                            context_.scan().Into(findings));
        }));
    return status;
  }

  // Parses a member, and reports what `check` finds as lying in it.
  template <typename Check>
  absl::Status WithJson(const ZipMember& member, Arena& arena, Check check) {
    UseOf(member).is_checked = true;
    ASSIGN_OR_RETURN(const ByteSpan text,
                     archive_.Read(member, ZipRole::kMetadata, arena));
    Member place{.name = std::string(member.name)};
    if (!member.deflated()) place.offset = member.data_offset;
    const absl::StatusOr<JsonNode> tree =
        ParseJsonTree(Cursor(text), arena, context_.budget());
    Findings findings;
    const absl::Status status =
        tree.ok() ? check(*tree, findings) : absl::OkStatus();
    findings.Add(tree.status());
    for (const Finding& finding : findings.list()) {
      const Finding placed = InMember(finding, place);
      context_.findings().Add(placed);
      if (!tree.ok()) context_.FailWith(placed);
    }
    return status;
  }

  // `kind` is "weights" or "constants".
  absl::Status LoadTensors(Program& program, std::string_view kind) {
    const std::string folder = absl::StrCat("data/", kind, "/");
    ASSIGN_OR_RETURN(
        const ZipMember* const config,
        Require(absl::StrCat(folder, program.name, "_", kind, "_config.json")));
    const auto load = [&](const JsonNode& tree,
                          Findings& findings) -> absl::Status {
      if (!torch_export::CheckSchema(tree, "PayloadConfig", findings,
                                     [](auto, auto, const JsonNode&) {})) {
        findings.Add(rules::kUnnamedArray, "its tensors are not listed");
        return absl::OkStatus();
      }
      for (const JsonNode& entry : tree.At("config").items) {
        RETURN_IF_ERROR(context_.budget().Append(program.stored, entry.key,
                                                 "tensor names"));
        const std::string_view file = entry.At("path_name").text;
        if (kind == "weights" || file.starts_with("tensor_")) {
          RETURN_IF_ERROR(LoadTensor(program, folder, entry));
        } else {
          findings.Add(rules::kProgramCode,
                       absl::StrCat("the constant ", Quote(entry.key),
                                    " is no tensor, and torch would unpickle "
                                    "it as an object of a native class"),
                       {entry.offset});
        }
      }
      return absl::OkStatus();
    };
    return WithJson(*config, context_.model().arena(), load);
  }

  absl::Status LoadTensor(const Program& program, std::string_view folder,
                          const JsonNode& entry) {
    TensorClaim claim{.name = entry.key};
    // torch.export.load gives the program that is called "model".
    if (program.name != "model") {
      ASSIGN_OR_RETURN(claim.name, Join(program.name, "/", entry.key));
    }
    const std::string_view file = entry.At("path_name").text;
    const ZipMember* const member = torch_export::IsPayloadName(file)
                                        ? Find(absl::StrCat(folder, file))
                                        : nullptr;
    if (member != nullptr && entry.At("use_pickle").integer != 0)
      return LoadPickled(claim.name, *member);
    claim.layout.big_endian = big_endian_;
    claim.unreadable =
        torch_export::ReadLayout(entry.At("tensor_meta"), claim.layout);
    if (member == nullptr) {
      claim.unreadable = Fault(
          rules::kMissingStorage,
          absl::StrCat("there is no storage ", Quote(file), " in ", folder));
    } else {
      RETURN_IF_ERROR(BindStorage(*member, claim));
    }
    return context_.model().AddTensor(std::move(claim), OnDuplicate::kRename);
  }

  absl::Status BindStorage(const ZipMember& member, TensorClaim& claim) {
    Use& use = UseOf(member);
    if (use.storage == nullptr) {
      ASSIGN_OR_RETURN(use.storage,
                       AddZipStorage(context_.model(), input_, member));
      use.tensor = claim.name;
      use.dtype = claim.layout.dtype;
    }
    claim.storage = use.storage;
    claim.declared_at = member.header_offset;
    if (std::ranges::count(claim.layout.shape, 0) > 0) {
      // A tensor without elements may start anywhere.
      claim.layout.byte_offset = 0;
    } else if (member.size == 0) {
      claim.unreadable.Update(
          Fault(rules::kTorchFeature,
                "it was saved without data, and torch would give zeros"));
    } else if (claim.layout.dtype != use.dtype) {
      claim.unreadable.Update(
          Fault(rules::kTorchFeature,
                absl::StrCat("it shares its storage with ", Quote(*use.tensor),
                             ", whose element type torch would give it")));
    }
    return absl::OkStatus();
  }

  // torch saves a tensor of a subclass by itself, and unpickles it freely.
  absl::Status LoadPickled(std::string_view name, const ZipMember& member) {
    const std::shared_ptr<ModelState> saved = LoadSave(member);
    if (saved == nullptr) return absl::OkStatus();
    context_.model().state()->store->members.push_back(saved->store);
    for (const Tensor& tensor : saved->tensors.all()) {
      const TensorRecord& record = tensor.record();
      TensorClaim claim{.name = name,
                        .layout = record.layout,
                        .storage = record.storage,
                        .unreadable = record.unreadable};
      // A checkpoint that is one tensor calls it "tensor".
      if (record.name != "tensor") {
        ASSIGN_OR_RETURN(
            claim.name,
            Join(name, ".", absl::StripPrefix(record.name, "tensor.")));
      }
      RETURN_IF_ERROR(
          context_.model().AddTensor(std::move(claim), OnDuplicate::kRename));
    }
    return absl::OkStatus();
  }

  // torch tries `weights_only` on these, and then unpickles them freely.
  absl::Status CheckInputs(const Program& program) {
    ASSIGN_OR_RETURN(
        const ZipMember* const member,
        Require(absl::StrCat("data/sample_inputs/", program.name, ".pt")));
    UseOf(*member).is_checked = true;
    if (member->size == 0) return absl::OkStatus();
    if (const std::shared_ptr<ModelState> saved = LoadSave(*member)) {
      context_.findings().Add(
          At(CheckSampleInputs(
                 saved->Find<objects::CheckpointDetails>()->checkpoint()),
             {member->header_offset}));
    }
    return absl::OkStatus();
  }

  // Loads a member that torch hands to torch.load. The result has a checkpoint
  // among its details, or else is null and the reason has been reported.
  std::shared_ptr<ModelState> LoadSave(const ZipMember& entry) {
    UseOf(entry).is_checked = true;
    const absl::StatusOr<Member> member =
        archive_.OpenMember(input_, archive_.IndexOf(entry));
    if (!member.ok()) {
      ReportUnopened(member.status(), context_.findings());
      return nullptr;
    }
    const ScanContext& outer = context_.scan();
    outer.findings.Add(member->damage);
    OpenOptions options = outer.options;
    options.key.reset();
    const LoadContext::Result result = LoadNested(
        {options, outer.budget, outer.findings, outer.scan_nested, outer.depth,
         /*in_torchscript=*/false, outer.reads},
        member->file, {.verify_payloads = context_.mode().verify_payloads},
        MemoryResolver());
    for (const Finding& finding : result.report.findings)
      outer.findings.Add(InMember(finding, *member));
    if (result.model.ok() && result.format == &kTorchZipFormat &&
        result.state->Find<objects::CheckpointDetails>() != nullptr)
      return result.state;
    outer.findings.Add(
        rules::kUnscannedBytes,
        entry.label() + " is not a sound archive from torch.save",
        {entry.header_offset});
    return nullptr;
  }

  absl::StatusOr<std::string_view> Join(std::string_view first,
                                        std::string_view between,
                                        std::string_view last) {
    return context_.model().arena().Copy(absl::StrCat(first, between, last),
                                         context_.budget());
  }

  void AccountForMembers(bool note_extras) {
    for (const ZipMember& member : archive_.members()) {
      const Use& use = UseOf(member);
      const std::string_view name = LocalName(member);
      if (use.is_checked || member.is_folder()) continue;
      if (use.storage != nullptr) {
        // One that is named like a file would be loaded by whoever unzips it.
        if (!absl::StrContains(name, '.')) continue;
      } else if (note_extras && !name.starts_with("extra/") &&
                 !IsCompiledCode(member.name) &&
                 !torch_export::IsOneOf(name, kSettings)) {
        context_.findings().Add(rules::kExtraMember,
                                member.label() + " is not part of a program",
                                {member.header_offset});
      }
      ScanMember(context_.scan(), input_, archive_, archive_.IndexOf(member));
    }
  }

  LoadContext& context_;
  const Input& input_;
  ZipArchive& archive_;
  std::string_view root_;
  std::vector<Use> uses_;
  std::unique_ptr<ExportDetails> details_ = std::make_unique<ExportDetails>();
  bool big_endian_ = false;
};

}  // namespace

absl::Status LoadExport(LoadContext& context, const Input& input,
                        ZipArchive& archive, std::string_view root) {
  return ExportLoader(context, input, archive, root).Load();
}

}  // namespace tensorgate::torch
