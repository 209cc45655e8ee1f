// Loads what Flax saves with to_bytes(), such as flax_model.msgpack.
// parsers/flax/tree.cc has the layout.
#include "loaders/flax/formats.h"

#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "loaders/flax/metadata.h"
#include "parsers/flax/tree.h"
#include "tensorgate/text.h"
#include "validators/flax/contents.h"

namespace tensorgate {
namespace flax {
namespace {

// The format has no magic, and checkpoints are often saved without extension.
Match MatchFlax(const Probe& probe) {
  using Kind = Token::Kind;
  Cursor in(probe.head);
  const Kind root = ReadToken(in).value_or(Token()).kind;
  if (root != Kind::kMap && root != Kind::kList && root != Kind::kExtension)
    return Match::kNo;
  return LeadsToArray(probe.source) ? Match::kYes : Match::kIfNamedSo;
}

struct Range {
  uint64_t offset;
  uint64_t length;
};

class ChunkStream final : public ByteStream {
 public:
  ChunkStream(const Source& source, const std::vector<Range>& chunks)
      : source_(source), chunks_(chunks) {}

  // The storage's length keeps the reads within the chunks.
  absl::Status Read(MutableByteSpan out) override {
    while (!out.empty()) {
      if (left_.length == 0) left_ = chunks_[next_++];
      const MutableByteSpan part = Prefix(out, left_.length);
      RETURN_IF_ERROR(source_.ReadAt(left_.offset, part));
      left_ = {left_.offset + part.size(), left_.length - part.size()};
      out = DropPrefix(out, part.size());
    }
    return absl::OkStatus();
  }

 private:
  const Source& source_;
  const std::vector<Range>& chunks_;
  size_t next_ = 0;
  Range left_ = {};
};

absl::Status AddArray(ModelBuilder& model, const Input& input,
                      NamedArray& array) {
  std::vector<Range> chunks;
  uint64_t length = 0;
  for (const Array* chunk : array.chunks) {
    chunks.push_back({chunk->data_offset, chunk->data_length});
    length += chunk->data_length;
  }
  ASSIGN_OR_RETURN(Storage* const storage,
                   model.AddStorage(input, chunks.front().offset, length));
  if (chunks.size() > 1) {
    storage->decoder = [chunks = std::move(chunks)](const Source& source) {
      return std::make_unique<ChunkStream>(source, chunks);
    };
  }
  return model.AddTensor(
      {.name = array.name,
       .layout = {.dtype = array.dtype.value_or(DType::kUnknown),
                  .shape = std::move(array.shape)},
       .storage = storage,
       .declared_at = array.declared_at,
       .unreadable = array.dtype.status()},
      OnDuplicate::kRename);
}

absl::Status LoadFlax(LoadContext& context, const Input& input) {
  ModelBuilder& model = context.model();
  ASSIGN_OR_RETURN(Tree tree,
                   ParseTree(*input.source, model.arena(), context.budget()));
  if (const uint64_t extra = input.source->size() - tree.end; extra > 0) {
    context.findings().Add(
        rules::kTrailingBytes,
        absl::StrCat("the tree is followed by ", Count(extra, "byte")),
        {tree.end});
  }
  ASSIGN_OR_RETURN(Contents contents,
                   ValidateTree(tree.root, model.arena(), context.scan()));
  RETURN_IF_ERROR(model.ReserveTensors(contents.arrays.size()));
  for (NamedArray& array : contents.arrays)
    RETURN_IF_ERROR(AddArray(model, input, array));
  model.AddDetails(
      MakeDetails(std::move(tree.root), std::move(contents.values)));
  return absl::OkStatus();
}

}  // namespace
}  // namespace flax

constexpr Format kFlaxFormat = {.name = "flax",
                                .extensions = ".msgpack",
                                .match = flax::MatchFlax,
                                .load = flax::LoadFlax,
                                .can_be_shard = true,
                                .has_magic = false,
                                .is_read_by_name = true,
                                .is_indexed_with_slashes = true};

}  // namespace tensorgate
