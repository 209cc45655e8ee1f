// Reads the dataclasses of torch/distributed/checkpoint/metadata.py:
//
//   Metadata
//     state_dict_metadata  {name: TensorStorageMetadata|BytesStorageMetadata}
//     storage_data         {MetadataIndex(fqn, offset): _StorageInfo}
//     planner_data         {name: its keys and indexes in the nested dict}
//   TensorStorageMetadata  properties, size, chunks
//   TensorProperties       the state (dtype, layout, requires_grad, ...)
//   ChunkStorageMetadata   offsets, sizes
//   _StorageInfo           relative_path, offset, length, transform_descriptors
//
// FileSystemReader takes any object with such attributes. We insist on these
// classes, since only of them do we know how they compare and what they default
// to. The other attributes do not decide what is read from the files.

#include "objects/distributed_metadata.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "objects/contents.h"
#include "objects/foreign_arrays.h"
#include "objects/pickled_tensor.h"
#include "objects/streams.h"
#include "parsers/pickle/instruction.h"
#include "tensorgate/text.h"

namespace tensorgate::objects {
namespace {

constexpr std::string_view kModule = "torch.distributed.checkpoint.metadata";
constexpr std::string_view kFileModule =
    "torch.distributed.checkpoint.filesystem";
// Where TensorProperties was until PyTorch 2.2.
constexpr std::string_view kOldModule =
    "torch.distributed._shard.sharded_tensor.metadata";
constexpr std::string_view kWhat = "memory for a distributed checkpoint";

void DeclareClasses(pickle::Policy& policy) {
  // Its __setstate__ only unpacks this tuple.
  static constexpr pickle::Symbol kProperties = {
      .role = Role::kInstance, .new_object = "", .state = "dYbEb"};
  for (const std::string_view name :
       {"Metadata", "TensorStorageMetadata", "BytesStorageMetadata",
        "ChunkStorageMetadata", "MetadataIndex", "StorageMeta"})
    policy.Declare(kModule, name, pickle::kPlainInstance);
  policy.Declare(kFileModule, "_StorageInfo", pickle::kPlainInstance);
  policy.Declare(kModule, "TensorProperties", kProperties);
  policy.Declare(kModule, "_MEM_FORMAT_ENCODING", pickle::kPlainEnum);
  policy.Declare(kOldModule, "TensorProperties", kProperties);
  policy.Declare(kOldModule, "MEM_FORMAT_ENCODING", pickle::kPlainEnum);
}

absl::Status IsNot(std::string_view what, std::string_view expected) {
  return Fault(rules::kTorchStructure,
               absl::StrCat("in the metadata, ", what, " is not ", expected));
}

class MetadataReader {
 public:
  MetadataReader(const Checkpoint& checkpoint, Budget& budget)
      : checkpoint_(checkpoint), graph_(checkpoint.graph()), budget_(budget) {}

  absl::StatusOr<DistributedMetadata> Read(Ref root) {
    ASSIGN_OR_RETURN(const Contents fields,
                     Instance(root, "the saved object", "Metadata"));
    DistributedMetadata metadata;
    ASSIGN_OR_RETURN(const Contents items, Dict(fields, "state_dict_metadata"));
    for (const auto& [name, value] : items.entries) {
      RETURN_IF_ERROR(budget_.MakeRoom(metadata.items, kWhat));
      DistributedMetadata::Item& item = metadata.items.emplace_back();
      ASSIGN_OR_RETURN(item.name, Name(name, "an item's name"));
      RETURN_IF_ERROR(At(ReadItem(value, item), {.tensor = item.name}));
    }
    ASSIGN_OR_RETURN(const Contents spans, Dict(fields, "storage_data"));
    for (const auto& [index, place] : spans.entries) {
      RETURN_IF_ERROR(budget_.MakeRoom(metadata.spans, kWhat));
      DistributedMetadata::Span& span = metadata.spans.emplace_back();
      RETURN_IF_ERROR(ReadIndex(index, span));
      RETURN_IF_ERROR(At(ReadPlace(place, span), {.tensor = span.name}));
    }
    RETURN_IF_ERROR(CheckPaths(fields, metadata));
    return metadata;
  }

 private:
  // The steps to an item in the nested state dict, as parts of its name.
  using Path = std::vector<std::string_view>;

  // The memo lets a small pickle use one large object many times, so every
  // look is paid for.
  absl::StatusOr<Contents> Open(Ref ref) {
    Contents contents = ContentsOf(checkpoint_, ref);
    RETURN_IF_ERROR(
        budget_.Charge(CheckedU64(contents.steps) * kChargePerStep, kWhat));
    return contents;
  }

  bool Is(Ref ref, std::string_view name,
          std::string_view module = kModule) const {
    return ref.is(Kind::kCall) &&
           ClassName(checkpoint_, ref) == absl::StrCat(module, ".", name);
  }

  absl::StatusOr<Contents> Instance(Ref ref, std::string_view what,
                                    std::string_view name,
                                    std::string_view module = kModule) {
    if (Is(ref, name, module)) return Open(ref);
    return IsNot(what, absl::StrCat("a ", name));
  }

  // None if it is absent, which is also the default of the optional ones.
  Ref Field(const Contents& fields, std::string_view name) const {
    return FindAttribute(checkpoint_, fields, name).value_or(Ref());
  }

  absl::StatusOr<Contents> Dict(const Contents& fields, std::string_view name) {
    const Ref dict = Field(fields, name);
    if (IsDict(checkpoint_, dict)) return Open(dict);
    return IsNot(name, "a dict");
  }

  // Each use of a name hashes or compares it.
  absl::StatusOr<std::string_view> Name(Ref ref, std::string_view what) {
    if (!ref.is(Kind::kText)) return IsNot(what, "a string");
    RETURN_IF_ERROR(budget_.Charge(graph_.Text(ref).size(), kWhat));
    return graph_.Text(ref);
  }

  absl::StatusOr<uint64_t> Size(const Contents& fields, std::string_view name) {
    if (const std::optional<uint64_t> size = graph_.Size(Field(fields, name)))
      return *size;
    return IsNot(name, "a number of bytes");
  }

  absl::Status ReadSizes(const Contents& fields, std::string_view name,
                         Shape& out) {
    RETURN_IF_ERROR(
        ReadShape(checkpoint_, Field(fields, name), name, budget_, out));
    // The loader keeps a few copies.
    return budget_.Charge(4 * sizeof(uint64_t) * out.size(), kWhat);
  }

  absl::Status ReadItem(Ref ref, DistributedMetadata::Item& item) {
    if (Is(ref, "BytesStorageMetadata")) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Contents fields,
                     Instance(ref, "its entry", "TensorStorageMetadata"));
    const Ref properties = Field(fields, "properties");
    ASSIGN_OR_RETURN(
        const Contents state,
        Is(properties, "TensorProperties", kOldModule)
            ? Open(properties)
            : Instance(properties, "properties", "TensorProperties"));
    const pickle::Symbol& dtype = checkpoint_.meanings().SymbolOf(
        ItemAt(graph_.Items(state.state.value_or(Ref())), 0));
    if (dtype.role != Role::kDType) return IsNot("dtype", "a type of torch");
    item.element = dtype.element;
    RETURN_IF_ERROR(ReadSizes(fields, "size", item.shape));

    const Ref chunks = Field(fields, "chunks");
    if (!chunks.is_sequence()) return IsNot("chunks", "a list");
    for (const Ref value : graph_.Items(chunks)) {
      ASSIGN_OR_RETURN(const Contents box,
                       Instance(value, "a chunk", "ChunkStorageMetadata"));
      DistributedMetadata::Chunk chunk;
      RETURN_IF_ERROR(ReadSizes(box, "offsets", chunk.offsets));
      RETURN_IF_ERROR(ReadSizes(box, "sizes", chunk.sizes));
      RETURN_IF_ERROR(budget_.Append(item.chunks, std::move(chunk), kWhat));
    }
    return absl::OkStatus();
  }

  absl::Status ReadIndex(Ref ref, DistributedMetadata::Span& span) {
    ASSIGN_OR_RETURN(const Contents fields,
                     Instance(ref, "a key of storage_data", "MetadataIndex"));
    ASSIGN_OR_RETURN(span.name, Name(Field(fields, "fqn"), "fqn"));
    if (Field(fields, "offset").is(Kind::kNone)) return absl::OkStatus();
    return At(ReadSizes(fields, "offset", span.offsets.emplace()),
              {.tensor = span.name});
  }

  absl::Status ReadPlace(Ref ref, DistributedMetadata::Span& span) {
    ASSIGN_OR_RETURN(const Contents fields,
                     Instance(ref, "its place", "_StorageInfo", kFileModule));
    ASSIGN_OR_RETURN(span.path,
                     Name(Field(fields, "relative_path"), "relative_path"));
    ASSIGN_OR_RETURN(span.offset, Size(fields, "offset"));
    ASSIGN_OR_RETURN(span.length, Size(fields, "length"));
    const Ref transforms = Field(fields, "transform_descriptors");
    if (!transforms.is(Kind::kNone) && !transforms.is_sequence())
      return IsNot("transform_descriptors", "a list");
    for (const Ref value : graph_.Items(transforms)) {
      ASSIGN_OR_RETURN(const std::string_view name, Name(value, "a transform"));
      RETURN_IF_ERROR(budget_.Append(span.transforms, name, kWhat));
    }
    return absl::OkStatus();
  }

  // dcp_to_torch_save() puts an empty tensor at each item's path, and fills it
  // from the item whose name is that path, joined by dots. Another path would
  // give one item's values in another's type, or drop an item.
  absl::Status CheckPaths(const Contents& fields,
                          const DistributedMetadata& metadata) {
    const Ref data = Field(fields, "planner_data");
    // Other planners keep other things here. torch cannot look a name up in a
    // list, and an unlisted class has been reported or admitted.
    if (!IsDict(checkpoint_, data) &&
        (!data.is(Kind::kCall) ||
         checkpoint_.meanings().RoleOf(data) == Role::kUnlisted))
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const Contents mapping, Dict(fields, "planner_data"));
    absl::flat_hash_map<std::string_view, Ref> by_name;
    for (const auto& [key, steps] : mapping.entries) {
      ASSIGN_OR_RETURN(const std::string_view name,
                       Name(key, "a key of planner_data"));
      by_name[name] = steps;
    }
    std::vector<Path> paths;
    for (const DistributedMetadata::Item& item : metadata.items) {
      RETURN_IF_ERROR(budget_.MakeRoom(paths, kWhat));
      Path& path = paths.emplace_back();
      if (const auto found = by_name.find(item.name); found != by_name.end()) {
        RETURN_IF_ERROR(At(ReadPath(found->second, item.name, path),
                           {.tensor = item.name}));
      } else {
        RETURN_IF_ERROR(budget_.Append(path, item.name, kWhat));
      }
    }
    // In this order, the paths beneath one follow it at once.
    std::ranges::sort(paths);
    const auto is_above = [](const Path& above, const Path& path) {
      return std::ranges::equal(above, Prefix(path, above.size()));
    };
    const auto above = std::ranges::adjacent_find(paths, is_above);
    if (above == paths.end()) return absl::OkStatus();
    return Fault(rules::kTorchStructure,
                 absl::StrCat("in the metadata, planner_data makes ",
                              Quote(above->back()),
                              " both an item and a container of items"));
  }

  absl::Status ReadPath(Ref steps, std::string_view name, Path& path) {
    const auto differs = [] {
      return IsNot("its path in planner_data", "the one that its name spells");
    };
    if (!steps.is_sequence()) return differs();
    for (const Ref step : graph_.Items(steps)) {
      std::string digits;
      // A negative index would count from the end of a list.
      if (step.is_int() && graph_.Size(step)) {
        digits = absl::StrCat(*graph_.Size(step));
      } else if (!step.is(Kind::kText)) {
        return differs();
      }
      const std::string_view text = step.is_int() ? digits : graph_.Text(step);
      if ((!path.empty() && !absl::ConsumePrefix(&name, ".")) ||
          !name.starts_with(text))
        return differs();
      RETURN_IF_ERROR(budget_.Append(path, Prefix(name, text.size()), kWhat));
      name = DropPrefix(name, text.size());
    }
    return name.empty() && !path.empty() ? absl::OkStatus() : differs();
  }

  const Checkpoint& checkpoint_;
  const pickle::Graph& graph_;
  Budget& budget_;
};

// A planner may keep any object in the metadata.
void ReportArrays(const Checkpoint& checkpoint, Findings& findings) {
  const bool seek_foreign = MayHaveForeignArrays(checkpoint);
  for (size_t index = 0; index < checkpoint.graph().calls.size(); ++index) {
    const Ref call(Kind::kCall, index);
    if (IsTensor(checkpoint, call) ||
        (seek_foreign && ForeignArrayData(checkpoint, call))) {
      return findings.Add(rules::kUnnamedArray,
                          "the metadata itself holds an array, which is not "
                          "part of the state dict");
    }
  }
}

}  // namespace

bool StartsLikeDistributedMetadata(ByteSpan head) {
  using pickle::Opcode;
  Cursor in(head);
  std::string_view module;
  std::string_view name;
  for (pickle::Instruction next;
       pickle::ReadInstruction(in, /*skim=*/true, next).ok();) {
    switch (next.opcode) {
      case Opcode::kGlobal:
        return next.text == kModule && next.second_line == "Metadata";
      case Opcode::kStackGlobal:
        return module == kModule && name == "Metadata";
      case Opcode::kShortBinUnicode:
        module = std::exchange(name, next.text);
        break;
      case Opcode::kProto:
      case Opcode::kFrame:
      case Opcode::kMemoize:
        break;
      default:
        return false;
    }
  }
  return false;
}

absl::StatusOr<DistributedMetadata> ReadDistributedMetadata(
    CheckpointReader& reader, const Region& region) {
  DeclareClasses(reader.scanner().policy());
  ASSIGN_OR_RETURN(const Ref root, ReadSave(reader, region));
  Checkpoint& checkpoint = reader.checkpoint();
  // Pickles that failed after the first have left their ids unbound.
  checkpoint.referents.resize(checkpoint.graph().persistent_ids.size());
  ReportArrays(checkpoint, reader.scan().findings);
  return MetadataReader(checkpoint, reader.scan().budget).Read(root);
}

}  // namespace tensorgate::objects
