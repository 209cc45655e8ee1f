#ifndef TENSORGATE_OBJECTS_SKOPS_MEMBERS_H_
#define TENSORGATE_OBJECTS_SKOPS_MEMBERS_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "containers/zip_archive.h"
#include "objects/checkpoint_reader.h"
#include "objects/graph_writer.h"
#include "parsers/npy/literal.h"

namespace tensorgate::objects {

// Turns the members that a skops schema names into values of the graph.
class SkopsMembers {
 public:
  SkopsMembers(CheckpointReader& reader, GraphWriter& writer,
               ZipArchive& archive, const Region& whole)
      : reader_(reader),
        writer_(writer),
        archive_(archive),
        whole_(whole),
        is_read_(archive.size()) {}

  // An .npy member.
  struct Array {
    Ref dtype;
    Shape shape;
    bool fortran_order = false;
    pickle::Blob data;
  };
  absl::StatusOr<Array> ReadArray(std::string_view name);
  Ref AsArray(const Array& array);

  // For an array that skops does not read: it needs no scan if it is plain.
  void PassOver(std::string_view name);

  // What scipy.sparse.save_npz() wrote.
  absl::StatusOr<Ref> ReadMatrix(std::string_view name);
  absl::StatusOr<Ref> ReadBytes(std::string_view name);

  // The dtype of a string such as "<f8" or "|O". None if it is not known.
  Ref PlainDType(std::string_view descr);

  // Whether a member was understood to its end, and needs no other scan.
  bool WasRead(size_t index) const { return is_read_[index]; }

 private:
  absl::StatusOr<const ZipMember*> Find(std::string_view name) const;
  absl::StatusOr<Region> Open(ZipArchive& archive, const Region& whole,
                              const ZipMember& member);
  absl::StatusOr<Array> ParseArray(const Region& region);
  absl::StatusOr<pickle::Blob> BlobOf(const Region& region, uint64_t begin);
  Ref RecordDType(const PyLiteral& descr);
  Ref MakeDType(std::string_view code, std::string_view order, Ref subarray,
                Ref names, Ref fields, int64_t bytes);
  Ref ShapeTuple(std::span<const uint64_t> shape);
  absl::StatusOr<Ref> MakeMatrix(
      const absl::flat_hash_map<std::string, Array>& parts);

  CheckpointReader& reader_;
  GraphWriter& writer_;
  ZipArchive& archive_;
  const Region& whole_;
  std::vector<bool> is_read_;
  absl::flat_hash_set<const ZipMember*> was_passed_over_;
};

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_SKOPS_MEMBERS_H_
