// Rules for PyTorch checkpoints.
#ifndef TENSORGATE_BASE_RULES_TORCH_H_
#define TENSORGATE_BASE_RULES_TORCH_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kTorchStructure =
    Invalid("torch-structure", Code::kDataLoss,
            "The records around a checkpoint's pickle are missing, damaged or "
            "contradict it, so its tensors cannot be found reliably. Download "
            "it again.");
inline constexpr Rule kTorchTensor = Invalid(
    "torch-tensor", Code::kDataLoss,
    "A tensor's record is malformed: a size is negative or no integer, or its "
    "parts do not fit together. The file is damaged, or its writer is faulty.");
inline constexpr Rule kMissingStorage =
    Damaged("missing-storage", Code::kDataLoss,
            "The checkpoint has no data for a storage that its pickle "
            "declares. Tensors in other storages can still be read.");
inline constexpr Rule kShortStorage =
    Damaged("short-storage", Code::kOutOfRange,
            "A storage has fewer bytes than the pickle declares. A loader that "
            "trusts the pickle reads other memory. Tensors in other storages "
            "can still be read.");
inline constexpr Rule kLongStorage = Damaged(
    "long-storage", Code::kDataLoss,
    "A storage has more bytes than the pickle declares, so one of the two was "
    "changed after saving. Its tensors can still be read as declared.");
inline constexpr Rule kIndexBounds =
    Invalid("index-bounds", Code::kDataLoss,
            "A sparse or nested tensor has an index outside its bounds. "
            "PyTorch does not check that by default, and using the tensor "
            "reads or writes other memory.");
inline constexpr Rule kTorchFeature = Unchecked(
    "torch-feature", Code::kUnimplemented,
    "A tensor uses a layout or a flag that tensorgate does not know, so it was "
    "not checked and cannot be read. The other tensors can.");
inline constexpr Rule kTorchScript =
    RunsCode("torchscript",
             "The archive is TorchScript with methods: it holds a program, and "
             "loading it runs parts of that. The weights can still be read, "
             "and `tensorgate convert` writes them without the code.");
inline constexpr Rule kTorchExport = Unchecked(
    "torch-export", Code::kUnimplemented,
    "The archive comes from torch.package, or from torch.export in a layout "
    "other than that of PyTorch 2.9 and later. It holds a program, which "
    "tensorgate does not check, and its weights are not listed. Its pickles "
    "were scanned. Ask for a state dict instead.");
inline constexpr Rule kProgramCode =
    RunsCode("program-code",
             "A PyTorch archive has a part that torch loads as native code, or "
             "one that it evaluates or imports and that is not of the plain "
             "form that torch.export writes. The weights can still be read, "
             "and `tensorgate convert` writes them without the program.");
inline constexpr Rule kProgramField = Unchecked(
    "program-field", Code::kUnimplemented,
    "An exported program or a skops schema has a field or a kind of node that "
    "tensorgate does not know, so what its loader does with it was not "
    "checked. A newer tensorgate may know it.");
inline constexpr Rule kChunkTiling = Damaged(
    "chunk-tiling", Code::kDataLoss,
    "The chunks of a tensor in a distributed checkpoint overlap, leave a part "
    "of it out, or are not what the metadata says. PyTorch would leave old "
    "values in the gap. The other tensors can still be read.");
inline constexpr Rule kScalesNotApplied = Warning(
    "scales-not-applied",
    "An FP8 tensor was converted to another type, and the model has a tensor "
    "of scales for it. The values were converted as they are stored, so they "
    "must still be multiplied by those scales.");
inline constexpr Rule kUnknownArchive = Unchecked(
    "unknown-archive", Code::kInvalidArgument,
    "The file is an archive or compressed, and holds no model, or one of "
    "Keras. Its members were checked one by one. In a folder, an archive "
    "without a model is skipped unless it is named like one.");
inline constexpr Rule kNestedArchive =
    Unchecked("nested-archive", Code::kUnimplemented,
              "An archive lies inside a pickle or after an array, where "
              "tensorgate does not list its tensors, or archives are nested "
              "too deeply. Unpack it and check what it holds.");
inline constexpr Rule kExtraMember =
    Note("extra-member",
         "A checkpoint has a member that torch.load does not read. It was "
         "checked by its content, and gives the model no tensors.");
inline constexpr Rule kNoRootFolder = Warning(
    "no-root-folder",
    "The checkpoint's members are not all in one folder, as happens when it is "
    "unpacked and zipped again. tensorgate reads it; torch.load does not.");
inline constexpr Rule kUnscannedBytes =
    Unchecked("unscanned-bytes", Code::kDataLoss,
              "Bytes that the model does not need start like a pickle or an "
              "archive, and are damaged, so they could not be scanned to their "
              "end. The tensors can still be read.");
inline constexpr Rule kByteOrderAssumed =
    Note("byte-order-assumed",
         "The checkpoint does not record its byte order, as before PyTorch "
         "2.1. It is read as little-endian, as torch.load reads it.");
inline constexpr Rule kTensorLeftOut =
    Note("tensor-left-out",
         "A tensor is in the file, but is no part of the model's state: a "
         "module holds it outside its state_dict(), or it is a parameter's "
         "gradient. It is not listed or converted.");
inline constexpr Rule kUnnamedArray = Warning(
    "unnamed-array",
    "The file holds an array or a storage that is not among the listed "
    "tensors: no name leads to it, or it is pickled in a form that tensorgate "
    "does not read, such as array.array. `convert`, `diff` and `load_file` "
    "fail "
    "rather than lose it. `convert --skip-unreadable` writes the rest.");
inline constexpr Rule kByteOrderDiffers = Warning(
    "byte-order-differs",
    "A big-endian checkpoint keeps a tensor in a storage of another element "
    "size. tensorgate swaps the bytes of each of the tensor's elements, which "
    "gives the values that a big-endian machine saved. torch.load swaps by the "
    "storage's type, and gives other values.");
inline constexpr Rule kSharedEmptyStorage = Warning(
    "shared-empty-storage",
    "Empty tensors of different element types share one storage. tensorgate "
    "gives each the type that it was saved with, as torch.load does. With "
    "mmap=True, torch.load can give them all the type of the first.");
inline constexpr Rule kStoredDType =
    Warning("stored-dtype",
            "A tensor from an accelerator was saved in another element type "
            "than it had, and torch.load converts it back. tensorgate gives it "
            "as it is stored.");
inline constexpr Rule kMissingKey = {
    .id = "missing-key",
    .severity = Severity::kError,
    .verdict = Verdict::kUnchecked,
    .code = Code::kNotFound,
    .refuses_model = true,
    .explanation =
        "The checkpoint has no subtree of the name given with --key. The "
        "message lists the keys that it has."};

inline constexpr Rule kKeyUnsupported = {
    .id = "key-unsupported",
    .severity = Severity::kError,
    .verdict = Verdict::kUnchecked,
    .code = Code::kInvalidArgument,
    .refuses_model = true,
    .explanation =
        "--key selects a subtree of a PyTorch checkpoint or a pickle. This "
        "format has a flat list of tensors, so leave the flag out."};
inline constexpr Rule kWildcardGlobal = {
    .id = "wildcard-global",
    .severity = Severity::kError,
    .verdict = Verdict::kUnchecked,
    .code = Code::kInvalidArgument,
    .refuses_model = true,
    .explanation =
        "An admitted global has a wildcard. Only exact names can be admitted, "
        "because nearly every module holds something that runs code. Name "
        "each class or function that you trust."};

inline constexpr const Rule* kTorchRules[] = {
    &kTorchStructure, &kTorchTensor,        &kMissingStorage,
    &kShortStorage,   &kLongStorage,        &kIndexBounds,
    &kTorchFeature,   &kTorchScript,        &kTorchExport,
    &kUnknownArchive, &kNestedArchive,      &kExtraMember,
    &kNoRootFolder,   &kUnscannedBytes,     &kByteOrderAssumed,
    &kTensorLeftOut,  &kStoredDType,        &kMissingKey,
    &kUnnamedArray,   &kByteOrderDiffers,   &kKeyUnsupported,
    &kWildcardGlobal, &kSharedEmptyStorage, &kProgramCode,
    &kProgramField,   &kChunkTiling,        &kScalesNotApplied};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_TORCH_H_
