// Reads the three members of a TAR checkpoint, as legacy_load() inside
// _legacy_load() does (torch/serialization.py). Brackets mark a pickle.
//
//   storages  [count] ([key, device, class] u64 count, elements)... [views]
//   tensors   [count] ([key, storage key, class] geometry)...
//   pickle    [the saved object, whose persistent ids are keys]
//
// A geometry is the rank, the shape, the strides and the offset. Storages,
// views and tensors share one table of keys.

#include "objects/tar_tables.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/status_macros.h"
#include "objects/streams.h"
#include "tensorgate/text.h"

namespace tensorgate::objects {
namespace {

constexpr std::string_view kTables[] = {"storages", "tensors", "pickle"};

absl::Status Malformed(std::string_view problem) {
  return Fault(rules::kTorchStructure, problem);
}

class TableReader {
 public:
  explicit TableReader(CheckpointReader& reader)
      : reader_(reader),
        checkpoint_(reader.checkpoint()),
        graph_(reader.graph()) {}

  // A count; that many of (key, device, class), each before its elements; and
  // a list of (key, root key, offset, count) for the views.
  absl::Status ReadStorages(pickle::Reader& pickles, const Region& region) {
    RETURN_IF_ERROR(ReadRows(pickles, region, &TableReader::AddStorage));
    ASSIGN_OR_RETURN(const Ref views, reader_.ReadPlain(pickles, region));
    if (!views.is_sequence())
      return region.origin.Locate(
          Malformed("the storage views are not a list"));
    for (const Ref view : graph_.Items(views))
      RETURN_IF_ERROR(region.origin.Locate(AddView(graph_.Items(view))));
    return absl::OkStatus();
  }

  // A count, and that many of (key, storage key, class), each before its
  // geometry.
  absl::Status ReadTensors(pickle::Reader& pickles, const Region& region) {
    RETURN_IF_ERROR(ReadRows(pickles, region, &TableReader::AddTensor));
    return region.origin.Locate(bad_tensor_);
  }

  absl::Status ReadRoot(pickle::Reader& pickles, const Region& region) {
    ASSIGN_OR_RETURN(root_,
                     reader_.ReadObject(pickles, region, [&](Ref self, Ref id) {
                       return Bind(self, id);
                     }));
    return absl::OkStatus();
  }

  Ref root() const { return root_; }

 private:
  using Row = std::span<const Ref>;
  using AddRow = absl::Status (TableReader::*)(Row, RecordReader&,
                                               const Source&);

  struct Object {
    Referent referent;
    // The first persistent id that named it, so that it stays one object.
    std::optional<Ref> first;
  };

  absl::Status ReadRows(pickle::Reader& pickles, const Region& region,
                        AddRow add) {
    ASSIGN_OR_RETURN(const Ref count_value, reader_.ReadPlain(pickles, region));
    const std::optional<uint64_t> count = graph_.Size(count_value);
    if (!count)
      return region.origin.Locate(
          Malformed("the table does not start with a count"));
    for (uint64_t i = 0; i < *count; ++i) {
      const uint64_t at = pickles.records().offset();
      ASSIGN_OR_RETURN(const Ref row, reader_.ReadPlain(pickles, region,
                                                        /*is_table_row=*/true));
      const absl::Status added =
          graph_.Items(row).size() == 3
              ? (this->*add)(graph_.Items(row), pickles.records(),
                             *region.source)
              : Malformed("a row does not have three items");
      if (!added.ok()) return region.origin.Locate(At(added, {at}));
    }
    return absl::OkStatus();
  }

  absl::Status AddStorage(Row row, RecordReader& records,
                          const Source& source) {
    const pickle::Symbol& type =
        checkpoint_.meanings().SymbolOf(ItemAt(row, 2));
    if (type.role != Role::kStorageClass)
      return Fault(rules::kUnsupportedDType,
                   "a storage is of a class that is not known");
    ASSIGN_OR_RETURN(const std::string_view key,
                     reader_.KeyText(ItemAt(row, 0)));
    ASSIGN_OR_RETURN(const uint64_t elements,
                     records.Next(torch::ParseElementCount));
    const uint64_t offset = records.offset();
    const uint64_t bytes =
        (CheckedU64(elements) * type.element->bytes).Saturated();
    RETURN_IF_ERROR(records.Skip(bytes, absl::StrCat("storage ", Quote(key))));
    ASSIGN_OR_RETURN(
        const uint32_t index,
        reader_.AddStorage({key, type.element, bytes, &source, offset}));
    return Define(ItemAt(row, 0), {StorageView{index, type.element, 0, bytes}});
  }

  absl::Status AddView(Row view) {
    if (view.size() != 4)
      return Malformed("a storage view does not have four items");
    ASSIGN_OR_RETURN(const StorageView whole, FindStorage(view[1]));
    ASSIGN_OR_RETURN(const StorageView part,
                     PartOf(graph_, whole, view[2], view[3]));
    return Define(view[0], {part});
  }

  absl::Status AddTensor(Row row, RecordReader& records, const Source& source) {
    Budget& budget = reader_.scan().budget;
    ASSIGN_OR_RETURN(Geometry geometry, records.Next([&](Cursor& in) {
      return torch::ParseGeometry(in, budget);
    }));
    RETURN_IF_ERROR(budget.Charge(
        sizeof(Geometry) + 2 * sizeof(uint64_t) * geometry.shape.size(),
        "memory for tensors"));
    // A bad tensor does not stop the reading. The later rows can still be
    // found, and the policy must see them as rows, which may end in a class.
    if (bad_tensor_.ok())
      bad_tensor_ = DefineTensor(row, std::move(geometry), source);
    return absl::OkStatus();
  }

  absl::Status DefineTensor(Row row, Geometry geometry, const Source& source) {
    StorageView view;
    const pickle::ElementType* element =
        checkpoint_.meanings().SymbolOf(ItemAt(row, 2)).element;
    if (ItemAt(row, 1).is(Kind::kNone) && geometry.shape.empty() &&
        element != nullptr) {
      // In this format, an empty tensor has neither a storage nor dimensions.
      geometry = {.shape = {0}, .strides = {1}};
      view.element = element;
      ASSIGN_OR_RETURN(view.storage, reader_.AddStorage({.element = element,
                                                         .source = &source}));
    } else {
      ASSIGN_OR_RETURN(view, FindStorage(ItemAt(row, 1)));
    }
    return Define(
        ItemAt(row, 0),
        {view, &checkpoint_.geometries.emplace_back(std::move(geometry))});
  }

  absl::Status Define(Ref key, const Referent& referent) {
    const std::optional<int64_t> number = graph_.Int(key);
    if (!number) return Malformed("a key is not an integer");
    RETURN_IF_ERROR(
        reader_.scan().budget.Charge(2 * sizeof(Object), "memory for tensors"));
    // torch.load would silently replace the earlier object of this key.
    if (objects_.try_emplace(*number, Object{referent}).second)
      return absl::OkStatus();
    return Fault(rules::kDuplicateName,
                 absl::StrCat("duplicate key ", *number));
  }

  absl::StatusOr<Object*> Find(std::optional<int64_t> key) {
    const auto found = key ? objects_.find(*key) : objects_.end();
    if (found == objects_.end())
      return Malformed(key ? absl::StrCat("key ", *key, " is not in the tables")
                           : "a key is not an integer");
    return &found->second;
  }

  absl::StatusOr<StorageView> FindStorage(Ref key) {
    ASSIGN_OR_RETURN(const Object* object, Find(graph_.Int(key)));
    if (object->referent.geometry != nullptr)
      return Malformed("a tensor stands where a storage is needed");
    return *object->referent.view;
  }

  // A key in decimal, or (class, file, source) for a module's class.
  absl::Status Bind(Ref self, Ref id) {
    const Row items = graph_.Items(id);
    if (items.size() == 3 && items[0].is(Kind::kGlobal))
      return reader_.AddAlias(self, items[0]);
    constexpr size_t kLongestKey = 20;
    int64_t number = 0;
    const bool is_decimal = graph_.Text(id).size() <= kLongestKey &&
                            absl::SimpleAtoi(graph_.Text(id), &number);
    ASSIGN_OR_RETURN(Object * object,
                     Find(is_decimal ? number : graph_.Int(id)));
    checkpoint_.referents[self.index()] = object->referent;
    if (object->first) return reader_.AddAlias(self, *object->first);
    object->first = self;
    return absl::OkStatus();
  }

  CheckpointReader& reader_;
  Checkpoint& checkpoint_;
  const pickle::Graph& graph_;
  absl::flat_hash_map<int64_t, Object> objects_;
  absl::Status bad_tensor_;
  Ref root_;
};

}  // namespace

bool IsTarCheckpoint(const TarArchive& archive) {
  // The storages come last, so a download that broke off lacks them.
  return archive.Find(kTables[0]) != nullptr ||
         archive.Find(kTables[1]) != nullptr;
}

bool IsTarTable(const TarArchive& archive, const TarMember& member) {
  return IsTarCheckpoint(archive) &&
         std::ranges::count(kTables, member.name) > 0 &&
         archive.Find(member.name) == &member;
}

absl::StatusOr<Ref> ReadTarCheckpoint(CheckpointReader& reader,
                                      const Region& region,
                                      const TarArchive& archive) {
  constexpr decltype(&TableReader::ReadRoot) kReaders[] = {
      &TableReader::ReadStorages, &TableReader::ReadTensors,
      &TableReader::ReadRoot};
  TableReader tables(reader);
  absl::Status status;
  for (size_t i = 0; i < std::size(kTables); ++i) {
    const TarMember* member = archive.Find(kTables[i]);
    if (member == nullptr) {
      status.Update(region.origin.Locate(Malformed(absl::StrCat(
          "the TAR checkpoint has no member ", Quote(kTables[i])))));
      continue;
    }
    const Region bytes = RegionOf(region, *member);
    pickle::Reader pickles = reader.Open(bytes);
    const absl::Status read = (tables.*kReaders[i])(pickles, bytes);
    ScanRest(reader, pickles, bytes, /*expected_end=*/read.ok());
    status.Update(read);
  }
  RETURN_IF_ERROR(status);
  return tables.root();
}

}  // namespace tensorgate::objects
