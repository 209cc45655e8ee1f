#include "objects/skops_members.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/record_reader.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/npy/header.h"
#include "parsers/pickle/instruction.h"
#include "tensorgate/text.h"
#include "validators/pickle/array_dtype.h"

namespace tensorgate::objects {
namespace {

constexpr std::string_view kWhat = "an array of a skops archive";

absl::Status NotKnown(std::string_view what) {
  return Fault(rules::kProgramField,
               absl::StrCat(what, " is not in a form that skops writes"));
}

// The literal of the header's `descr`, which ParseNpyDictionary() has accepted.
absl::StatusOr<PyLiteral> ParseDescr(ByteSpan dictionary, Budget& budget) {
  // More brackets would need a larger stack, and no model's records have them.
  constexpr ptrdiff_t kMostBrackets = 32;
  const auto opens = [](uint8_t c) { return c == '(' || c == '['; };
  if (std::ranges::count_if(dictionary, opens) > kMostBrackets)
    return NotKnown("its dtype");
  ASSIGN_OR_RETURN(PyLiteral header,
                   ParsePyLiteral(Cursor(dictionary), budget));
  size_t key = 0;
  while (header.items[key].text != "descr") key += 2;
  return std::move(header.items[key + 1]);
}

}  // namespace

absl::StatusOr<const ZipMember*> SkopsMembers::Find(
    std::string_view name) const {
  if (const ZipMember* member = archive_.Find(name)) return member;
  return Fault(rules::kMissingFile,
               absl::StrCat("the schema names the member ", Quote(name),
                            ", which is missing"));
}

absl::StatusOr<Region> SkopsMembers::Open(ZipArchive& archive,
                                          const Region& whole,
                                          const ZipMember& member) {
  std::shared_ptr<const Source> inflated;
  ASSIGN_OR_RETURN(Region region,
                   archive.RegionOf(whole, member, /*threads=*/1, inflated));
  if (inflated != nullptr)
    reader_.checkpoint().in_memory.emplace(inflated.get(), inflated);
  return region;
}

// As in a pickle, only long bytes stay in the file.
absl::StatusOr<pickle::Blob> SkopsMembers::BlobOf(const Region& region,
                                                  uint64_t begin) {
  pickle::Blob blob{region.source, begin, region.end - begin};
  if (blob.length > pickle::kMaxInlineBytes) return blob;
  ASSIGN_OR_RETURN(const ByteSpan bytes,
                   region.source->Fetch(begin, blob.length,
                                        reader_.checkpoint().pickles.arena,
                                        reader_.scan().budget, kWhat));
  blob.held = AsText(bytes);
  return blob;
}

Ref SkopsMembers::MakeDType(std::string_view code, std::string_view order,
                            Ref subarray, Ref names, Ref fields,
                            int64_t bytes) {
  constexpr int64_t kObjectFlags = 63;
  const Ref dtype =
      writer_.Call(writer_.Global("numpy", "dtype"),
                   writer_.Tuple({writer_.Text(code), GraphWriter::Bool(false),
                                  GraphWriter::Bool(true)}));
  return writer_.Build(
      dtype, writer_.Tuple({writer_.Int(3), writer_.Text(order), subarray,
                            names, fields, writer_.Int(bytes),
                            writer_.Int(bytes < 0 ? -1 : 1),
                            writer_.Int(code == "O8" ? kObjectFlags : 0)}));
}

Ref SkopsMembers::PlainDType(std::string_view descr) {
  if (descr == "|O") return MakeDType("O8", "|", {}, {}, {}, -1);
  const std::string_view code = DropPrefix(descr, 1);
  const std::optional<pickle::ArrayDType> type = pickle::ParseTypeCode(code);
  if (!type || descr.find_first_of("<>|") != 0 ||
      absl::StrContains("MmO", type->kind))
    return {};
  const bool is_flexible = absl::StrContains("SUV", type->kind);
  return MakeDType(
      code, Prefix(descr, 1), {}, {}, {},
      is_flexible ? static_cast<int64_t>(type->descr.item_bytes) : -1);
}

Ref SkopsMembers::ShapeTuple(std::span<const uint64_t> shape) {
  std::vector<Ref> extents;
  for (const uint64_t extent : shape)
    extents.push_back(writer_.Int(static_cast<int64_t>(extent)));
  return writer_.Container(Kind::kTuple, extents);
}

// Each field is (name, dtype[, shape]), and one without a name is padding. The
// header's parser has found their sizes to be known, and their sum to fit.
Ref SkopsMembers::RecordDType(const PyLiteral& descr) {
  std::vector<Ref> names;
  std::vector<Ref> fields;
  int64_t offset = 0;
  for (const PyLiteral& field : descr.items) {
    if (field.items.size() < 2) return {};
    Ref type = PlainDType(field.items[1].text);
    if (type.is(Kind::kNone) || field.items[0].kind != PyLiteral::Kind::kString)
      return {};
    auto bytes =
        static_cast<int64_t>(ParseNpyDescr(field.items[1].text)->item_bytes);
    if (field.items.size() == 3) {
      if (field.items[2].kind != PyLiteral::Kind::kTuple) return {};
      Shape shape;
      for (const PyLiteral& extent : field.items[2].items)
        shape.push_back(extent.number);
      bytes = static_cast<int64_t>((Product(shape) * bytes).Saturated());
      type = MakeDType(absl::StrCat("V", bytes), "|",
                       writer_.Tuple({type, ShapeTuple(shape)}), {}, {}, bytes);
    }
    if (!field.items[0].text.empty()) {
      names.push_back(writer_.Text(field.items[0].text));
      fields.insert(fields.end(),
                    {names.back(), writer_.Tuple({type, writer_.Int(offset)})});
    }
    offset += bytes;
  }
  return MakeDType(absl::StrCat("V", offset), "|", {},
                   writer_.Container(Kind::kTuple, names),
                   writer_.Container(Kind::kDict, fields), offset);
}

absl::StatusOr<SkopsMembers::Array> SkopsMembers::ParseArray(
    const Region& region) {
  constexpr uint64_t kLargestItem = 1 << 30;
  Budget& budget = reader_.scan().budget;
  RecordReader records(*region.source, region.begin, region.end, budget);
  ASSIGN_OR_RETURN(const uint64_t length, records.Next(ParseNpyPrefix));
  ASSIGN_OR_RETURN(const std::string_view text, records.Next([&](Cursor& in) {
    return in.ReadString(length, kWhat);
  }));
  ASSIGN_OR_RETURN(
      const NpyHeader header,
      ParseNpyDictionary(Cursor(AsBytes(text), records.offset() - length),
                         budget));
  if (!header.descr || header.descr->has_objects ||
      header.descr->item_bytes > kLargestItem)
    return NotKnown("its dtype");
  if ((Product(header.shape) * header.descr->item_bytes).ToOptional() !=
      records.remaining())
    return Fault(rules::kByteLength,
                 absl::StrCat("an array of shape ", ShapeText(header.shape),
                              " has ", Count(records.remaining(), "byte")),
                 {records.offset()});
  ASSIGN_OR_RETURN(const PyLiteral descr, ParseDescr(AsBytes(text), budget));
  const Ref dtype = descr.kind == PyLiteral::Kind::kList
                        ? RecordDType(descr)
                        : PlainDType(descr.text);
  if (dtype.is(Kind::kNone)) return NotKnown("its dtype");
  ASSIGN_OR_RETURN(const pickle::Blob data, BlobOf(region, records.offset()));
  return Array{dtype, header.shape, header.fortran_order, data};
}

absl::StatusOr<SkopsMembers::Array> SkopsMembers::ReadArray(
    std::string_view name) {
  ASSIGN_OR_RETURN(const ZipMember* member, Find(name));
  ASSIGN_OR_RETURN(const Region region, Open(archive_, whole_, *member));
  absl::StatusOr<Array> array = ParseArray(region);
  RETURN_IF_ERROR(region.origin.Locate(array.status()));
  is_read_[archive_.IndexOf(*member)] = true;
  return array;
}

void SkopsMembers::PassOver(std::string_view name) {
  const ZipMember* member = archive_.Find(name);
  if (member == nullptr || !was_passed_over_.insert(member).second) return;
  ReadArray(name).IgnoreError();
}

Ref SkopsMembers::AsArray(const Array& array) {
  return writer_.Call(
      writer_.Global("numpy._core.numeric", "_frombuffer"),
      writer_.Tuple({writer_.Bytes(array.data), array.dtype,
                     ShapeTuple(array.shape),
                     writer_.Text(array.fortran_order ? "F" : "C")}));
}

absl::StatusOr<Ref> SkopsMembers::ReadBytes(std::string_view name) {
  ASSIGN_OR_RETURN(const ZipMember* member, Find(name));
  ASSIGN_OR_RETURN(const Region region, Open(archive_, whole_, *member));
  ASSIGN_OR_RETURN(const pickle::Blob blob, BlobOf(region, region.begin));
  return writer_.Bytes(blob);
}

// load_npz() takes the class from `format`, and checks no index.
absl::StatusOr<Ref> SkopsMembers::MakeMatrix(
    const absl::flat_hash_map<std::string, Array>& parts) {
  const auto format = parts.find("format");
  const auto shape = parts.find("shape");
  if (format == parts.end() || shape == parts.end())
    return NotKnown("a sparse matrix");
  const pickle::Graph& graph = writer_.graph();
  const pickle::Call& dtype = graph.calls[shape->second.dtype.index()];
  if (graph.Text(graph.Items(dtype.args)[0]) != "i8" ||
      graph.Text(graph.Items(dtype.state)[1]) != "<")
    return NotKnown("a sparse matrix's shape");
  Shape sizes;
  for (Cursor in(AsBytes(shape->second.data.held)); !in.at_end();)
    sizes.push_back(*in.Read<uint64_t>(kWhat));
  std::string name(format->second.data.held);
  std::erase(name, '\0');
  std::vector<Ref> state = {writer_.Text("_shape"), ShapeTuple(sizes)};
  size_t known = 2 + parts.count("_is_array");
  for (const char* key :
       {"data", "indices", "indptr", "row", "col", "offsets"}) {
    const auto part = parts.find(key);
    if (part == parts.end()) continue;
    state.insert(state.end(), {writer_.Text(key), AsArray(part->second)});
    ++known;
  }
  if (known != parts.size()) return NotKnown("a sparse matrix");
  return writer_.Build(
      writer_.New(writer_.Global("scipy.sparse._" + name, name + "_matrix")),
      writer_.Container(Kind::kDict, state));
}

absl::StatusOr<Ref> SkopsMembers::ReadMatrix(std::string_view name) {
  const ScanContext& scan = reader_.scan();
  Arena& arena = reader_.checkpoint().pickles.arena;
  ASSIGN_OR_RETURN(const ZipMember* member, Find(name));
  ASSIGN_OR_RETURN(const ByteSpan bytes,
                   archive_.Read(*member, ZipRole::kMetadata, arena));
  if (!AsText(bytes).starts_with("PK\3\4")) return NotKnown(member->label());
  RETURN_IF_ERROR(scan.budget.Charge(bytes.size(), kWhat));
  ASSIGN_OR_RETURN(Buffer copy, Buffer::Allocate(bytes.size()));
  std::ranges::copy(bytes, copy.bytes().begin());
  const Source& source = reader_.KeepAlive(std::move(copy));
  const Region whole = whole_.Inner(source, 0, source.size(), member->label());
  Findings findings;
  ASSIGN_OR_RETURN(ZipArchive inner,
                   ZipArchive::Open(source, arena, scan.budget, findings));
  RETURN_IF_ERROR(inner.CheckNames(ZipNames::kExact));
  absl::flat_hash_map<std::string, Array> parts;
  for (const ZipMember& part : inner.members()) {
    std::string_view key = part.name;
    if (!absl::ConsumeSuffix(&key, ".npy") || !part.unicode_name.empty())
      return NotKnown(member->label());
    ASSIGN_OR_RETURN(const Region region, Open(inner, whole, part));
    const absl::StatusOr<Array> array = ParseArray(region);
    RETURN_IF_ERROR(region.origin.Locate(array.status()));
    parts.emplace(key, *array);
  }
  for (const Finding& finding : findings.list())
    whole.origin.Report(finding, scan.findings);
  RETURN_IF_ERROR(writer_.status());
  ASSIGN_OR_RETURN(const Ref matrix, MakeMatrix(parts));
  is_read_[archive_.IndexOf(*member)] = true;
  return matrix;
}

}  // namespace tensorgate::objects
