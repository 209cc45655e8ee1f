#include "validators/hdf5/dataset.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/hdf5.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate::hdf5 {
namespace {

using Kind = DataLayout::Kind;

// The filters that h5py has without a plugin. Empty for any other.
std::string_view FilterName(uint16_t id) {
  constexpr std::pair<uint16_t, std::string_view> kNames[] = {
      {Filter::kDeflate, "deflate"},
      {Filter::kShuffle, "shuffle"},
      {Filter::kFletcher32, "Fletcher-32"},
      {4, "SZIP"},
      {5, "N-bit"},
      {6, "scale-offset"},
      {32000, "LZF"}};
  for (const auto& [known, name] : kNames) {
    if (id == known) return name;
  }
  return "";
}

// Accepts what OpenChunk() can undo, which is all that h5py makes of the three.
absl::Status ValidateFilters(const Object& dataset) {
  // Each byte of an element may take a decompressor of its own.
  constexpr uint32_t kWidestShuffle = 16;
  uint32_t seen = 0;
  for (const Filter& filter : dataset.filters) {
    const auto not_read = [&](std::string_view how) {
      return NotRead(
          absl::StrCat("the ", FilterName(filter.id), " filter", how),
          dataset.offset);
    };
    if (filter.id > Filter::kFletcher32) return not_read("");
    if (((seen >> filter.id) & 1) != 0) return not_read(" applied twice");
    seen |= 1U << filter.id;
    if (filter.id != Filter::kShuffle) continue;
    if (((seen >> Filter::kDeflate) & 1) != 0)
      return not_read(" applied after deflate");
    const uint32_t width = filter.parameter.value_or(0);
    if (width == 0 || width > kWidestShuffle)
      return not_read(absl::StrCat(" for elements of ", Count(width, "byte")));
  }
  return absl::OkStatus();
}

// libhdf5 copies a whole chunk out of whatever the filters gave it, and takes a
// checksum from the end of a buffer without looking at its size.
absl::Status ValidateStoredSize(const ChunkGrid& grid, const Chunk& chunk) {
  uint64_t expected = grid.chunk_bytes();
  bool is_deflated = false;
  for (size_t step = 0; step < grid.filters.size(); ++step) {
    if (chunk.skips(step)) continue;
    is_deflated |= grid.filters[step].id == Filter::kDeflate;
    if (grid.filters[step].id == Filter::kFletcher32)
      expected += kChecksumBytes;
  }
  if (is_deflated ? chunk.stored_bytes > kChecksumBytes
                  : chunk.stored_bytes == expected)
    return absl::OkStatus();
  return Fault(rules::kByteLength,
               absl::StrCat("a chunk of ", Count(expected, "byte"),
                            " is stored in ", chunk.stored_bytes),
               {chunk.offset});
}

// A key's coordinates in chunks. Empty if it lies inside a chunk, which some
// versions of libhdf5 round and others refuse.
std::optional<Shape> GridPosition(const TreeKey& key, const Shape& chunk) {
  Fields in = key.fields();
  in.Skip(8);
  Shape position;
  for (const uint64_t extent : chunk) {
    const uint64_t coordinate = in.U64();
    if (coordinate % extent != 0) return std::nullopt;
    position.push_back(coordinate / extent);
  }
  return position;
}

absl::Status AddChunk(const TreeKey& key, const Shape& position, Space& space,
                      ChunkGrid& grid) {
  Fields in = key.fields();
  Chunk chunk{.index = 0, .stored_bytes = in.U32(), .skipped = in.U32()};
  for (size_t axis = 0; axis < grid.shape.size(); ++axis) {
    if (position[axis] >= grid.ChunksAlong(axis))
      return Malformed("a chunk lies outside its dataset", key.offset);
    chunk.index = chunk.index * grid.ChunksAlong(axis) + position[axis];
  }
  ASSIGN_OR_RETURN(chunk.offset,
                   space.Claim(key.child, chunk.stored_bytes, "a chunk"));
  RETURN_IF_ERROR(ValidateStoredSize(grid, chunk));
  return space.budget().Append(grid.chunks, chunk, "memory for chunks");
}

// libhdf5 finds a chunk by a binary search, and gives the fill value if that
// misses. So keys must not fall, and must rise after each chunk. Only a node's
// last key may point into an element, since the search can ignore that axis.
absl::Status AddChunks(const Tree& tree, const Shape& chunk, Space& space,
                       ChunkGrid& grid) {
  Shape previous;
  bool follows_chunk = false;
  for (const TreeKey& key : tree) {
    std::optional<Shape> position = GridPosition(key, chunk);
    if (!position ||
        (key.before != TreeKey::Before::kNothing && position->back() != 0))
      return Malformed("a chunk's key is not at a corner of the grid",
                       key.offset);
    if (follows_chunk ? *position <= previous : *position < previous)
      return Malformed("the B-tree of chunks is out of order", key.offset);
    follows_chunk = key.before == TreeKey::Before::kLeaf;
    if (follows_chunk) RETURN_IF_ERROR(AddChunk(key, *position, space, grid));
    previous = *std::move(position);
  }
  return absl::OkStatus();
}

absl::Status ValidateChunks(const Object& dataset, Space& space,
                            ChunkGrid& grid) {
  const Shape& chunk = dataset.layout->chunk;
  grid.shape = dataset.space->shape;
  // libhdf5 sizes its buffers by one of these, and copies by the other.
  if (grid.shape.empty() || chunk.size() != grid.shape.size() + 1 ||
      chunk.back() != grid.element_bytes || Product(chunk).AtMost(0) ||
      !Product(chunk).AtMost(UINT32_MAX)) {
    return Malformed(
        absl::StrCat("chunks of shape and element size ", ShapeText(chunk),
                     " do not fit the shape ", ShapeText(grid.shape),
                     " and elements of ", Count(grid.element_bytes, "byte")),
        dataset.offset);
  }
  grid.chunk.assign(chunk.begin(), chunk.end() - 1);
  RETURN_IF_ERROR(ValidateFilters(dataset));
  grid.filters = dataset.filters;
  return AddChunks(dataset.chunks, chunk, space, grid);
}

}  // namespace

absl::Status ValidateSelfContained(const Object& object) {
  const Place place{object.offset};
  // libhdf5 reads any file as the elements, which is CVE-2026-1669 in Keras.
  if (object.external_file) {
    return Fault(rules::kHdf5OtherFile,
                 absl::StrCat("its data is in external storage, in the file ",
                              Quote(*object.external_file)),
                 place);
  }
  if (object.layout && object.layout->kind == Kind::kVirtual) {
    return Fault(rules::kHdf5OtherFile,
                 "it is a virtual dataset, whose data can be in other files",
                 place);
  }
  for (const Filter& filter : object.filters) {
    if (!FilterName(filter.id).empty()) continue;
    return Fault(rules::kHdf5Plugin,
                 absl::StrCat("its filter ", filter.id,
                              " would make libhdf5 search for a plugin"),
                 place);
  }
  return absl::OkStatus();
}

Layout LayoutOf(const Object& dataset) {
  const Datatype& type = *dataset.type;
  Layout layout{.dtype = type.is_string() ? DType::kString : type.dtype,
                .big_endian = type.big_endian,
                .shape = dataset.space->shape};
  // NumPy has no bfloat16, so Keras stores its bytes and names it beside them.
  const Attribute* named = dataset.FindAttribute("dtype");
  if (type.kind == Datatype::Kind::kOpaque && type.size == 2 &&
      named != nullptr && named->text() == "bfloat16")
    layout.dtype = DType::kBF16;
  return layout;
}

absl::StatusOr<Elements> ValidateElements(const Object& dataset, Space& space) {
  const DataLayout& layout = *dataset.layout;
  const uint32_t element_bytes = dataset.type->size;
  const std::optional<uint64_t> length =
      (dataset.space->elements() * element_bytes).ToOptional();
  if (!length) {
    return Fault(rules::kShapeOverflow,
                 absl::StrCat("the size of ", ShapeText(dataset.space->shape),
                              " overflows 64 bits"));
  }
  if (layout.kind == Kind::kOther) {
    return NotRead(absl::StrCat("this data layout of version ", layout.version),
                   dataset.offset);
  }
  // libhdf5 copies an element's worth of it, whatever its size.
  const ByteSpan fill = dataset.fill.value_or(dataset.old_fill);
  if (!fill.empty() && fill.size() != element_bytes)
    return Malformed("its fill value is not one element", dataset.offset);

  if (layout.kind != Kind::kChunked) {
    if (!dataset.filters.empty())
      return Malformed("it has filters, but no chunks", dataset.offset);
    // libhdf5 goes by the shape, and would read on into other data.
    if (layout.length != *length) {
      return Fault(rules::kByteLength,
                   absl::StrCat("expected ", *length, " data bytes for ",
                                ShapeText(dataset.space->shape), ", found ",
                                layout.length));
    }
    if (layout.kind == Kind::kCompact || *length == 0)
      return Elements{layout.offset, *length};
    if (layout.address != kNoAddress) {
      ASSIGN_OR_RETURN(const uint64_t offset,
                       space.Claim(layout.address, *length, "its data"));
      return Elements{offset, *length};
    }
  }

  RETURN_IF_ERROR(space.budget().Charge(2 * sizeof(ChunkGrid) + fill.size(),
                                        "memory for chunks"));
  // A dataset that was never written reads as one whose chunks are all absent.
  auto grid =
      std::make_shared<ChunkGrid>(ChunkGrid{.shape = {*length / element_bytes},
                                            .chunk = {1},
                                            .element_bytes = element_bytes,
                                            .fill = std::string(AsText(fill))});
  if (layout.kind == Kind::kChunked)
    RETURN_IF_ERROR(ValidateChunks(dataset, space, *grid));
  return Elements{dataset.offset, *length, std::move(grid)};
}

}  // namespace tensorgate::hdf5
