// SciPy checks a sparse matrix when it is constructed, and not when it is
// unpickled. Its routines in scipy/sparse/sparsetools then use every index as
// it is.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "validators/pickle/states/checks.h"

namespace tensorgate::pickle {
namespace {

// Before SciPy 1.13 the two axes were the attributes `row` and `col`.
std::vector<Ref> CoordinatesOf(const StateReader& reader, Ref matrix) {
  const Ref coordinates = reader.Attribute(matrix, "coords");
  if (coordinates.is(Kind::kNone))
    return {reader.Attribute(matrix, "row"), reader.Attribute(matrix, "col")};
  const std::span<const Ref> items = reader.graph().Items(coordinates);
  const bool is_plain = coordinates.is_sequence() &&
                        reader.Attribute(matrix, "row").is(Kind::kNone);
  return is_plain ? std::vector(items.begin(), items.end())
                  : std::vector<Ref>();
}

absl::Status CheckPointers(StateReader& reader, Ref pointers, uint64_t lines,
                           uint64_t entries) {
  ASSIGN_OR_RETURN(const uint64_t length,
                   reader.LengthOf(pointers, "index pointers"));
  if (length != lines + 1)
    return Broken(absl::StrCat(length, " index pointers, where ", lines + 1,
                               " are needed"));
  uint64_t least = 0;
  uint64_t most = 0;
  return reader.ForEach(pointers, "index pointers", [&](int64_t value) {
    const auto pointer = static_cast<uint64_t>(value);
    if (pointer < std::exchange(least, pointer) ||
        pointer > std::exchange(most, entries))
      return Broken(absl::StrCat(
          "index pointers that do not rise from 0 to at most ", entries));
    return absl::OkStatus();
  });
}

}  // namespace

absl::Status CheckCompressedMatrix(StateReader& reader, Ref matrix,
                                   Family family) {
  std::optional<Shape> grid =
      FindShape(reader.graph(), reader.Attribute(matrix, "_shape"));
  // A vector is stored as one row.
  if (grid && grid->size() == 1 && family == Family::kCompressedRows)
    grid->insert(grid->begin(), 1);
  if (!grid || grid->size() != 2) return Broken("no shape of two sizes");
  const bool has_blocks = family == Family::kCompressedBlocks;
  ASSIGN_OR_RETURN(const Shape data,
                   reader.ShapeOf(reader.Attribute(matrix, "data"),
                                  has_blocks ? 3 : 1, "data"));
  for (size_t axis = 0; axis + 1 < data.size(); ++axis) {
    if (data[axis + 1] == 0 || (*grid)[axis] % data[axis + 1] != 0)
      return Broken("blocks that do not divide its shape");
    (*grid)[axis] /= data[axis + 1];
  }
  if (family == Family::kCompressedColumns) std::swap((*grid)[0], (*grid)[1]);
  const Ref indices = reader.Attribute(matrix, "indices");
  ASSIGN_OR_RETURN(const uint64_t entries, reader.LengthOf(indices, "indices"));
  if (entries != data[0])
    return Broken("indices and data of different lengths");
  RETURN_IF_ERROR(CheckPointers(reader, reader.Attribute(matrix, "indptr"),
                                (*grid)[0], entries));
  return reader.CheckIndices(indices, "indices", (*grid)[1]);
}

absl::Status CheckCoordinateMatrix(StateReader& reader, Ref matrix) {
  const std::vector<Ref> axes = CoordinatesOf(reader, matrix);
  if (axes.empty()) return Unclear("no plain coordinates");
  ASSIGN_OR_RETURN(const Shape shape,
                   reader.ShapeOf(matrix, axes.size(), "a shape"));
  ASSIGN_OR_RETURN(const uint64_t entries,
                   reader.LengthOf(reader.Attribute(matrix, "data"), "data"));
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    ASSIGN_OR_RETURN(const uint64_t length,
                     reader.LengthOf(axes[axis], "coordinates"));
    if (length != entries)
      return Broken("coordinates and data of different lengths");
    RETURN_IF_ERROR(
        reader.CheckIndices(axes[axis], "coordinates", shape[axis]));
  }
  return absl::OkStatus();
}

absl::Status CheckDiagonalMatrix(StateReader& reader, Ref matrix) {
  // A diagonal may lie outside the matrix, but SciPy's sums must not overflow.
  constexpr int64_t kFarthest = int64_t{1} << 30;
  RETURN_IF_ERROR(reader.ShapeOf(matrix, 2, "a shape").status());
  ASSIGN_OR_RETURN(const Shape data,
                   reader.ShapeOf(reader.Attribute(matrix, "data"), 2, "data"));
  ASSIGN_OR_RETURN(std::vector<int64_t> offsets,
                   reader.Read(reader.Attribute(matrix, "offsets"), "offsets"));
  if (offsets.size() != data[0])
    return Broken("offsets and data of different lengths");
  std::ranges::sort(offsets);
  if (std::ranges::adjacent_find(offsets) != offsets.end())
    return Broken("a diagonal twice");
  if (!offsets.empty() &&
      (offsets.front() < -kFarthest || offsets.back() > kFarthest))
    return Broken("a diagonal that lies too far out");
  return absl::OkStatus();
}

}  // namespace tensorgate::pickle
