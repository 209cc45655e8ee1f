// Reads pickles and binds their persistent ids, as the persistent_load()
// functions in torch/serialization.py do.
//
// torch.save keeps a tensor's bytes out of the pickle, and writes an id there
// that names a storage by its key:
//
//   ZIP     ("storage", class, key, device, elements)
//   legacy  ("storage", class, key, device, elements, view)
//           ("module", class, source file, source text)
//
// A view is None or (key, first element, elements). Many tensors may name one
// storage. A pickle may also pass a whole checkpoint as bytes to
// torch.storage._load_from_bytes(), which we call a nested save.

#include "objects/checkpoint_reader.h"

#include <charconv>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "objects/streams.h"
#include "objects/values.h"
#include "parsers/pickle/tables.h"
#include "tensorgate/text.h"
#include "validators/pickle/arrays.h"

namespace tensorgate::objects {
namespace {

constexpr std::string_view kWhat = "memory for storages";
constexpr uint64_t kMapEntryBytes = 48;

absl::Status BadId(std::string_view problem) {
  return Fault(rules::kTorchStructure,
               absl::StrCat("a persistent id ", problem));
}

absl::Status KeyReused(std::string_view key) {
  return BadId(absl::StrCat("gives the key ", Quote(key),
                            " to a storage view and to something else"));
}

// TorchScript wraps its lists and dicts in functions that return them as they
// are.
bool IsTypeTag(const pickle::Graph& graph, Ref callee) {
  return callee.is(Kind::kGlobal) &&
         graph.globals[callee.index()].module == "torch.jit._pickle";
}

// The number of which `key` is the plain decimal spelling, or else SIZE_MAX.
size_t NumberOf(std::string_view key) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(key.begin(), key.end(), number);
  return error == std::errc() && end == key.end() &&
                 (!key.starts_with('0') || key.size() == 1)
             ? number
             : SIZE_MAX;
}

}  // namespace

std::optional<uint32_t> StorageTable::Find(std::string_view key) const {
  if (const size_t number = NumberOf(key); number < counted_.size())
    return counted_[number];
  const auto found = others_.find(key);
  return found == others_.end() ? std::nullopt : std::optional(found->second);
}

void StorageTable::Add(std::string_view key, uint32_t index) {
  if (NumberOf(key) == counted_.size()) {
    counted_.push_back(index);
  } else {
    others_.emplace(key, index);
  }
}

absl::Status StorageTable::CheckKeyType(Ref key) {
  if (!has_text_keys_) has_text_keys_ = key.is_text();
  if (*has_text_keys_ == key.is_text()) return absl::OkStatus();
  return Fault(rules::kTorchStructure,
               "some storage keys are strings and others are integers");
}

absl::Status StorageTable::AddView(std::string_view key,
                                   const StorageView& view) {
  const StorageView& first = views_.try_emplace(key, view).first->second;
  const bool is_same = first.storage == view.storage &&
                       first.element == view.element &&
                       first.byte_offset == view.byte_offset &&
                       first.byte_length == view.byte_length;
  return is_same && !Find(key) ? absl::OkStatus() : KeyReused(key);
}

absl::Status CheckpointReader::Reserve(uint64_t tensors) {
  // What torch.save writes for one entry of a state dict, and a little more.
  const uint64_t count = tensors + 64;
  Budget& budget = scan_.budget;
  pickle::Graph& graph = checkpoint_.pickles.graph;
  RETURN_IF_ERROR(pickle::Reserve(graph.texts, 2 * count, budget));
  RETURN_IF_ERROR(pickle::Reserve(graph.containers, 5 * count, budget));
  RETURN_IF_ERROR(pickle::Reserve(graph.pool, 24 * count, budget));
  RETURN_IF_ERROR(pickle::Reserve(graph.calls, 2 * count, budget));
  RETURN_IF_ERROR(pickle::Reserve(graph.persistent_ids, count, budget));
  RETURN_IF_ERROR(pickle::Reserve(checkpoint_.storages, count, budget));
  return pickle::Reserve(checkpoint_.tensors, count, budget);
}

absl::StatusOr<StorageView> PartOf(const pickle::Graph& graph,
                                   const StorageView& whole, Ref first,
                                   Ref count) {
  const CheckedU64 offset =
      CheckedU64(graph.Size(first).value_or(UINT64_MAX)) * whole.element->bytes;
  const CheckedU64 length =
      CheckedU64(graph.Size(count).value_or(UINT64_MAX)) * whole.element->bytes;
  if (!(offset + length).AtMost(whole.byte_length)) {
    return Fault(rules::kViewBounds,
                 absl::StrCat("a storage view lies outside its storage of ",
                              Count(whole.byte_length, "byte")));
  }
  return StorageView{whole.storage, whole.element,
                     whole.byte_offset + offset.Saturated(),
                     length.Saturated()};
}

absl::StatusOr<Ref> CheckpointReader::ReadObject(pickle::Reader& reader,
                                                 const Region& region,
                                                 Binder bind,
                                                 bool is_table_row) {
  const size_t first_call = graph().calls.size();
  const size_t first_id = graph().persistent_ids.size();
  const absl::StatusOr<Ref> value =
      scanner_.Read(reader, region.origin, is_table_row);
  const size_t end_id = graph().persistent_ids.size();
  absl::Status status = value.status();
  status.Update(
      scan_.budget.Charge((end_id - first_id) * sizeof(Referent), kWhat));
  if (status.ok()) checkpoint_.referents.resize(end_id);
  for (size_t index = first_id; index < end_id && status.ok(); ++index) {
    const auto [id, offset] = graph().persistent_ids[index];
    status = bind(Ref(Kind::kPersistent, index), id);
    if (!status.ok()) status = region.origin.Locate(At(status, {offset}));
  }
  status.Update(ReadNested(first_call, region));
  RETURN_IF_ERROR(status);
  return checkpoint_.Resolve(*value);
}

absl::StatusOr<Ref> CheckpointReader::ReadObject(pickle::Reader& reader,
                                                 const Region& region,
                                                 StorageTable& table) {
  return ReadObject(reader, region, [&](Ref self, Ref id) {
    return BindStorage(self, id, table);
  });
}

absl::StatusOr<Ref> CheckpointReader::ReadPlain(pickle::Reader& reader,
                                                const Region& region,
                                                bool is_table_row) {
  return ReadObject(
      reader, region,
      [](Ref, Ref) { return BadId("stands where none can be loaded"); },
      is_table_row);
}

// The forms of `id` are listed at the top of this file.
absl::Status CheckpointReader::BindStorage(Ref self, Ref id,
                                           StorageTable& table) {
  const std::span<const Ref> items = graph().Items(id);
  if (!id.is(Kind::kTuple) || items.empty())
    return BadId("is not a tuple, so it names no storage");
  if (table.is_legacy() && graph().Text(items[0]) == "module" &&
      items.size() == 4 && items[1].is(Kind::kGlobal)) {
    return AddAlias(self, items[1]);
  }

  if (graph().Text(items[0]) != "storage" || items.size() < 5 ||
      items.size() > (table.is_legacy() ? 6U : 5U))
    return BadId("names no storage");
  const pickle::Symbol& type = checkpoint_.meanings().SymbolOf(items[1]);
  if (type.role != Role::kStorageClass)
    return Fault(rules::kUnsupportedDType,
                 "a storage is of a class that is not known");
  ASSIGN_OR_RETURN(const std::string_view key, KeyText(items[2]));
  RETURN_IF_ERROR(table.CheckKeyType(items[2]));
  if (table.HasView(key)) return KeyReused(key);
  const std::optional<uint64_t> elements = graph().Size(items[4]);
  const std::optional<uint64_t> bytes =
      elements ? (CheckedU64(*elements) * type.element->bytes).ToOptional()
               : std::nullopt;
  if (!bytes)
    return BadId(
        absl::StrCat("gives storage ", Quote(key),
                     " a size that is negative, too large or no integer"));

  const std::optional<pickle::PickledBytes> device =
      pickle::FindBytes(checkpoint_.meanings(), items[3]);
  checkpoint_.has_other_devices |= !device || device->blob.held != "cpu";
  if (device ? device->blob.held == "meta" : items[3].is(Kind::kCall)) {
    scan_.findings.Add(
        rules::kTorchFeature,
        absl::StrCat("the storage ", Quote(key),
                     " may be on the meta device, where torch.load would "
                     "drop its values"));
  }

  std::optional<uint32_t> index = table.Find(key);
  if (!index) {
    ASSIGN_OR_RETURN(index, AddStorage({key, type.element, *bytes}));
    table.Add(key, *index);
  }
  const StorageRecord& record = checkpoint_.storages[*index];
  // torch.load reuses the first storage of a key, and ignores the size and type
  // in later ids. Only empty storages may differ in type, since they can share
  // an address when saved, and so a key.
  if (record.bytes != *bytes ||
      (record.element != type.element && *bytes != 0)) {
    return BadId(absl::StrCat("declares storage ", Quote(key),
                              " again with another size or type"));
  }
  // torch.load keeps the first type unless the storage's address is null,
  // which it never is in a mapping. Only ZIP checkpoints can be mapped.
  if (record.element != type.element && !table.is_legacy()) {
    scan_.findings.Add(
        rules::kSharedEmptyStorage,
        absl::StrCat("the empty storage ", Quote(key), " is both ",
                     record.element->name, " and ", type.element->name,
                     ", and torch.load(mmap=True) would keep the first type"));
  }
  StorageView view{*index, type.element, 0, *bytes};
  if (items.size() == 6 && !items[5].is(Kind::kNone)) {
    const std::span<const Ref> part = graph().Items(items[5]);
    if (!items[5].is(Kind::kTuple) || part.size() != 3)
      return BadId("has a malformed storage view");
    ASSIGN_OR_RETURN(view, PartOf(graph(), view, part[1], part[2]));
    ASSIGN_OR_RETURN(const std::string_view view_key, KeyText(part[0]));
    RETURN_IF_ERROR(table.CheckKeyType(part[0]));
    RETURN_IF_ERROR(scan_.budget.Charge(2 * kMapEntryBytes, kWhat));
    RETURN_IF_ERROR(table.AddView(view_key, view));
  }
  checkpoint_.referents[self.index()].view = view;
  return absl::OkStatus();
}

absl::Status CheckpointReader::ReadNested(size_t first_call,
                                          const Region& outer) {
  absl::Status status;
  const size_t end_call = graph().calls.size();
  for (size_t index = first_call; index < end_call; ++index) {
    const Ref call(Kind::kCall, index);
    const bool is_tag = IsTypeTag(graph(), graph().calls[index].callee);
    if ((!is_tag && checkpoint_.meanings().MadeBy(call) != Role::kNestedLoad) ||
        checkpoint_.meanings().Arguments(call).empty())
      continue;
    const Ref argument = checkpoint_.meanings().Arguments(call)[0];
    const absl::StatusOr<Ref> value =
        is_tag ? argument : ReadNestedSave(argument, outer);
    status.Update(value.ok() ? AddAlias(call, *value) : value.status());
    if (absl::IsResourceExhausted(value.status())) break;
  }
  return status;
}

absl::StatusOr<Ref> CheckpointReader::ReadNestedSave(Ref bytes,
                                                     const Region& outer) {
  constexpr std::string_view kLabel = "a nested save";
  const std::optional<Bytes> save = Bytes::Find(checkpoint_, bytes);
  if (!save)
    return outer.origin.Locate(
        Fault(rules::kTorchStructure, "a nested save is not given as bytes"));
  const pickle::Blob& blob = save->blob();
  if (blob.source != nullptr)
    return ReadSave(
        *this, outer.Inner(*blob.source, blob.offset, blob.length, kLabel));
  ASSIGN_OR_RETURN(Buffer buffer, save->ToBuffer(scan_.budget));
  const Source& source = KeepAlive(std::move(buffer));
  return ReadSave(*this, outer.Inner(source, 0, source.size(), kLabel));
}

const Source& CheckpointReader::KeepAlive(Buffer bytes) {
  const std::shared_ptr<const Source> source =
      MemorySource::Owning(std::move(bytes));
  return *checkpoint_.in_memory.emplace(source.get(), source).first->second;
}

absl::StatusOr<uint32_t> CheckpointReader::AddStorage(
    const StorageRecord& record) {
  RETURN_IF_ERROR(scan_.budget.Charge(kMapEntryBytes, kWhat));
  RETURN_IF_ERROR(scan_.budget.Append(checkpoint_.storages, record, kWhat));
  return static_cast<uint32_t>(checkpoint_.storages.size() - 1);
}

absl::Status CheckpointReader::AddAlias(Ref ref, Ref target) {
  RETURN_IF_ERROR(scan_.budget.Charge(kMapEntryBytes, kWhat));
  checkpoint_.aliases.emplace(ref, checkpoint_.Resolve(target));
  return absl::OkStatus();
}

absl::StatusOr<std::string_view> CheckpointReader::KeyText(Ref key) {
  constexpr size_t kLongestKey = 1024;
  if (key.is_text() && graph().Text(key).size() <= kLongestKey)
    return graph().Text(key);
  // torch.load would spell a bool as "True" or "False".
  if (const std::optional<int64_t> number = graph().Int(key);
      number && !key.is(Kind::kBool))
    return checkpoint_.pickles.arena.Copy(absl::StrCat(*number), scan_.budget);
  return Fault(rules::kTorchStructure,
               "a storage's key is neither a short string nor an integer");
}

}  // namespace tensorgate::objects
