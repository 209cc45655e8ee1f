// Rules for JSON, safetensors and shard indexes.
#ifndef TENSORGATE_BASE_RULES_SAFETENSORS_H_
#define TENSORGATE_BASE_RULES_SAFETENSORS_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kJsonSyntax =
    Invalid("json-syntax", Code::kDataLoss,
            "A header, an index or a configuration is not well-formed JSON. "
            "The file is damaged, or its writer is faulty.");
inline constexpr Rule kInvalidUtf8 =
    Invalid("invalid-utf8", Code::kDataLoss,
            "Text that the format requires to be UTF-8 is not, so loaders "
            "would refuse it or disagree on what it says.");
inline constexpr Rule kJsonSchema =
    Invalid("json-schema", Code::kDataLoss,
            "A header or index is JSON, but a field is missing, repeated or of "
            "the wrong type.");
inline constexpr Rule kUnknownField =
    Warning("unknown-field",
            "A tensor's entry has a field that the format does not define. "
            "Loaders ignore it, and so does tensorgate.");
inline constexpr Rule kDuplicateMetadata =
    Warning("duplicate-metadata",
            "A metadata key occurs twice. The last value counts, as in the "
            "reference reader.");
inline constexpr Rule kByteOrderMark = Warning(
    "byte-order-mark",
    "A shard index starts with a byte order mark, as some editors save it. "
    "tensorgate reads it; transformers does not. Save it as plain UTF-8.");
inline constexpr Rule kMissingTensor =
    Invalid("missing-tensor", Code::kDataLoss,
            "The index places a tensor in a shard that does not hold it. The "
            "index and the shards probably come from different revisions: "
            "download them together.");
inline constexpr Rule kUnlistedTensor =
    Warning("unlisted-tensor",
            "A shard holds a tensor that the index omits. tensorgate reads it; "
            "loaders that follow the index miss it.");
inline constexpr Rule kShardFormat =
    Invalid("shard-format", Code::kDataLoss,
            "An index names a file that cannot be a shard, such as another "
            "index, or names no file at all.");
inline constexpr Rule kTotalSize =
    Note("total-size",
         "The index's total_size differs from the sum of its tensors. Writers "
         "count it in several ways, and loaders only use it as a hint.");

inline constexpr const Rule* kSafetensorsRules[] = {
    &kJsonSyntax,        &kInvalidUtf8,   &kJsonSchema,    &kUnknownField,
    &kDuplicateMetadata, &kByteOrderMark, &kMissingTensor, &kUnlistedTensor,
    &kShardFormat,       &kTotalSize};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_SAFETENSORS_H_
