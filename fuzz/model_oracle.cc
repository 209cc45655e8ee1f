#include "fuzz/model_oracle.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/numeric/int128.h"
#include "base/rules/common.h"
#include "base/utf8.h"
#include "fuzz/bundle.h"
#include "fuzz/cost_oracle.h"
#include "fuzz/hardship.h"
#include "fuzz/oracle.h"
#include "fuzz/report_oracle.h"
#include "kernels/crc32.h"
#include "model/model_state.h"
#include "model/tensor_record.h"
#include "tensorgate/structure.h"
#include "tensorgate/tensorgate.h"
#include "writers/safetensors_plan.h"
#include "writers/text_metadata.h"

namespace tensorgate::fuzz {
namespace {

// A read past a storage may stay inside the file, where no sanitizer sees it.
void CheckWithinStorage(const Tensor& tensor) {
  if (!tensor.readable().ok() || tensor.num_elements() == 0) return;
  const Layout& layout = tensor.record().layout;
  const uint64_t length = tensor.record().storage->length;
  absl::uint128 span = tensor.byte_length();
  if (const DTypeInfo& info = Info(layout.dtype);
      !layout.strides.empty() && info.block_elements == 1) {
    absl::uint128 last = 0;
    for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
      last += absl::uint128(layout.shape[axis] - 1) * layout.strides[axis];
      FUZZ_CHECK(last < length, Quote(tensor.name()));
    }
    span = (last + 1) * info.block_bytes;
  }
  FUZZ_CHECK(span + layout.byte_offset <= length, Quote(tensor.name()));
}

void ExerciseTensor(const Tensor& tensor, bool must_read) {
  const absl::StatusOr<Buffer> read = tensor.Read();
  CheckNotInternal(read.status());
  FUZZ_CHECK(read.ok() || !must_read ||
                 RuleOf(read.status()) == &rules::kOverLimit ||
                 !tensor.readable().ok(),
             read.status().ToString());
  if (!read.ok()) return;
  FUZZ_CHECK(read->size() == tensor.byte_length());
  StringSink streamed;
  FUZZ_CHECK(tensor.WriteTo(streamed, tensor.dtype()).ok() &&
                 streamed.contents() == AsText(read->bytes()),
             Quote(tensor.name()));
  CheckNotInternal(tensor.ReadAs(DType::kF32).status());
}

// Reading tensors together, or through a ring, gives what each gives alone.
void CheckReadsTogether(std::span<const Tensor> tensors) {
  const absl::StatusOr<std::vector<Buffer>> all = ReadAll(tensors);
  // Tensors that can each be read may be too much work together.
  if (RuleOf(all.status()) == &rules::kOverLimit) return;
  FUZZ_CHECK(all.ok(), all.status().ToString());
  for (size_t index = 0; const Tensor& tensor : tensors) {
    FUZZ_CHECK(AsText((*all)[index++].bytes()) ==
               AsText(tensor.Read().value().bytes()));
  }
  static std::array<uint8_t, 1 << 19> buffer;
  const MutableByteSpan ring[] = {buffer};
  const absl::Status streamed =
      StreamAll(tensors, ring, [&](const Chunk& chunk) {
        for (const Piece& piece : chunk.pieces) {
          const ByteSpan rest =
              (*all)[piece.tensor].bytes().subspan(piece.offset);
          FUZZ_CHECK(AsText(rest).starts_with(AsText(piece.bytes)) &&
                     piece.is_last == (rest.size() == piece.bytes.size()));
        }
        return absl::OkStatus();
      });
  FUZZ_CHECK(streamed.ok() || RuleOf(streamed) == &rules::kOverLimit,
             streamed.ToString());
}

// What safetensors can carry must come back from it unchanged.
void CheckRoundTrip(const Model& model) {
  std::vector<Tensor> carried;
  for (const Tensor& tensor : model.tensors()) {
    if (PlanTensor(tensor, std::nullopt).ok() && tensor.VerifyStorage().ok() &&
        tensor.Read().ok())
      carried.push_back(tensor);
  }
  CheckReadsTogether(carried);
  StringSink file;
  const absl::Status written = WriteSafetensors(carried, file);
  // Tensors that can each be read may be too much work together.
  if (RuleOf(written) == &rules::kOverLimit) return;
  FUZZ_CHECK(written.ok(), written.ToString());
  const absl::StatusOr<Model> again = OpenBytes(AsBytes(file.contents()));
  FUZZ_CHECK(again.ok(), again.status().ToString());
  FUZZ_CHECK(again->tensors().size() == carried.size());
  for (const Tensor& before : carried) {
    const Tensor after = again->Find(before.name()).value();
    FUZZ_CHECK(after.dtype() == OutputDType(before.dtype(), std::nullopt) &&
               std::ranges::equal(after.shape(), before.shape()));
    FUZZ_CHECK(std::ranges::equal(after.Read().value().bytes(),
                                  before.ReadAs(after.dtype()).value().bytes()),
               Quote(before.name()));
  }
}

std::optional<Model> OpenAndUse(ByteSpan bytes, std::string_view name) {
  const OpenOptions& options = FuzzOptions();
  const FileReport checked =
      LoadBundle(bytes, name, options, /*check=*/true).report;
  const LoadContext::Result loaded = LoadBundle(bytes, name, options);
  const FileReport& opened = loaded.report;
  const absl::StatusOr<Model>& model = loaded.model;
  CheckReport(checked);
  CheckReport(opened);
  ExerciseUnderHardship(bytes, name, checked);
  CheckNotInternal(model.status());
  FUZZ_CHECK(checked.verdict >= opened.verdict, Name(checked.verdict),
             " but opens as ", Name(opened.verdict));
  FUZZ_CHECK(model.ok() || checked.verdict != Verdict::kOk,
             model.status().ToString());
  if (!model.ok()) {
    FUZZ_CHECK(RuleOf(model.status()) != nullptr, model.status().ToString());
    return std::nullopt;
  }
  FUZZ_CHECK(IsUtf8(ToJson(model->metadata())));
  FUZZ_CHECK(IsUtf8(ToJson(model->metadata(/*max_list_items=*/1))));
  for (const auto& [name, uses] : CountOperators(*model))
    FUZZ_CHECK(uses > 0, Quote(name));
  for (const auto& [key, text] : TextMetadata(*model, {}, nullptr))
    FUZZ_CHECK(IsUtf8(key) && IsUtf8(text), Quote(key));
  for (const auto& details : model->state().details) {
    const absl::Status verified = details->VerifyChecksums();
    FUZZ_CHECK(verified.ok() || checked.verdict != Verdict::kOk,
               verified.ToString());
  }
  for (const Tensor& tensor : model->tensors()) {
    FUZZ_CHECK(model->Find(tensor.name()).ok());
    CheckWithinStorage(tensor);
    ExerciseTensor(tensor, /*must_read=*/checked.verdict == Verdict::kOk);
  }
  CheckRoundTrip(*model);
  return *model;
}

}  // namespace

const OpenOptions& FuzzOptions() {
  static const auto& options =
      *new OpenOptions{.limits = kLimits,
                       .allow_globals = {"my.Admitted", "builtins.slice"},
                       .threads = 1};
  return options;
}

bool GetsEveryOracle(ByteSpan input) {
  static const bool always = std::getenv("FUZZ_EVERY_ORACLE") != nullptr;
  return always || Crc32(input) >> 27 == 0;
}

std::optional<Model> ExerciseModel(ByteSpan bytes, std::string_view name) {
  const LoadContext::Result checked =
      CheckAtBoundedCost(SplitBundle(bytes, name), bytes.size(), FuzzOptions());
  CheckReport(checked.report);
  CheckNotInternal(checked.model.status());
  std::optional<Model> model;
  if (checked.model.ok()) model = *checked.model;
  if (model) std::ranges::for_each(model->tensors(), CheckWithinStorage);
  if (!GetsEveryOracle(bytes)) return model;
  if (model) UseAtBoundedCost(*model, bytes.size());
  std::optional<Model> opened = OpenAndUse(bytes, name);
  // Opening verifies less. The result must not depend on the input's hash.
  return model ? opened : std::nullopt;
}

}  // namespace tensorgate::fuzz
