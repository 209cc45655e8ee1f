// Rules that apply to every format.
#ifndef TENSORGATE_BASE_RULES_COMMON_H_
#define TENSORGATE_BASE_RULES_COMMON_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kIoError =
    Unchecked("io-error", Code::kUnavailable,
              "The operating system could not open, read or write a file. This "
              "says nothing about the file's contents. Fix the cause in the "
              "message and run again.");
inline constexpr Rule kNotRegularFile =
    Unchecked("not-regular-file", Code::kInvalidArgument,
              "The path names a pipe, a device, a socket or a folder where a "
              "file is needed. Save the model to a regular file first.");
inline constexpr Rule kInternalError =
    Unchecked("internal-error", Code::kInternal,
              "tensorgate met a state that it should never reach. Treat the "
              "file as unchecked, and please report it.");
inline constexpr Rule kOverLimit =
    Unchecked("over-limit", Code::kResourceExhausted,
              "The file needs more than a limit allows. The defaults are far "
              "above what real models need, so be wary; the message names the "
              "flag that raises the limit.");
inline constexpr Rule kOutOfMemory = Unchecked(
    "out-of-memory", Code::kResourceExhausted,
    "The system refused an allocation. Free memory, raise the process's limit, "
    "or stream the tensor instead of reading it whole.");
inline constexpr Rule kUnknownFormat =
    Unchecked("unknown-format", Code::kInvalidArgument,
              "The content matches no format that tensorgate knows, so nothing "
              "in it was checked. Do not pass it to a loader that unpickles.");
inline constexpr Rule kUnsupportedFormat =
    Unchecked("unsupported-format", Code::kUnimplemented,
              "The format is recognized, but tensorgate does not read it, so "
              "nothing in it was checked. Some such formats can carry code.");
inline constexpr Rule kUnsupportedVersion =
    Unchecked("unsupported-version", Code::kUnimplemented,
              "The format is known but this version of it is not. A newer "
              "tensorgate may read it.");
inline constexpr Rule kUnsupportedDType = Unchecked(
    "unsupported-dtype", Code::kUnimplemented,
    "A tensor has an element type that tensorgate does not know, so its size "
    "could not be checked and it cannot be read. The other tensors can.");
inline constexpr Rule kExtensionMismatch = Warning(
    "extension-mismatch",
    "The file's extension claims one format and its content is another. "
    "It was checked as both, unless the loader of the extension refuses it. "
    "Rename the file.");

inline constexpr Rule kEmptyFile =
    Invalid("empty-file", Code::kDataLoss,
            "The file has no bytes, as when a download fails at the start. "
            "Download it again.");
inline constexpr Rule kLfsPointer =
    Invalid("lfs-pointer", Code::kDataLoss,
            "The file is a Git LFS pointer: the repository was cloned without "
            "its large files. Install Git LFS and run `git lfs pull`.");
inline constexpr Rule kHtmlPage = Invalid(
    "html-page", Code::kDataLoss,
    "The file is a web page, usually a login, licence or error page saved "
    "under the model's name. Sign in if needed and download the raw file.");
inline constexpr Rule kErrorText = Invalid(
    "error-text", Code::kDataLoss,
    "The file is a short text, usually a server's error message saved under "
    "the model's name. Deal with what it says and download again.");
inline constexpr Rule kZeroFilled =
    Invalid("zero-filled", Code::kDataLoss,
            "The file starts with nothing but zeros: space was reserved and "
            "the download never filled it. Download it again.");
inline constexpr Rule kTruncated =
    Invalid("truncated", Code::kOutOfRange,
            "The file is shorter than it declares. Most often the download or "
            "copy was interrupted: fetch it again.");
inline constexpr Rule kTrailingBytes = Invalid(
    "trailing-bytes", Code::kDataLoss,
    "Bytes follow the last tensor. The format forbids them, because they could "
    "hide a second file. If you trust the tensors, `tensorgate convert "
    "--ignore-trailing-bytes` writes a clean copy.");

inline constexpr Rule kShapeOverflow = Invalid(
    "shape-overflow", Code::kDataLoss,
    "A tensor's element count, byte length or extent does not fit in 64 bits. "
    "A loader that lets the number wrap allocates too little.");
inline constexpr Rule kByteLength =
    Invalid("byte-length", Code::kDataLoss,
            "A tensor's shape and element type need another number of bytes "
            "than the file gives it. A loader that trusts the shape reads its "
            "neighbour's data.");
inline constexpr Rule kViewBounds =
    Invalid("view-bounds", Code::kDataLoss,
            "A tensor's offset, shape and strides reach outside its storage. A "
            "loader that trusts them reads other memory.");
inline constexpr Rule kOverlap = Invalid(
    "overlap", Code::kDataLoss,
    "Two parts of the file claim the same bytes, which the format forbids.");
inline constexpr Rule kGap =
    Invalid("gap", Code::kDataLoss,
            "Bytes between tensors belong to none of them. The format forbids "
            "that, because they could hide other content.");
inline constexpr Rule kUnaccountedBytes =
    Warning("unaccounted-bytes",
            "The file holds bytes that nothing in it refers to. Loaders ignore "
            "them, and they were not checked.");
inline constexpr Rule kDuplicateName = Invalid(
    "duplicate-name", Code::kDataLoss,
    "A name that must be unique occurs twice. Loaders disagree on which one "
    "counts, so a scanner can be shown one thing and a program another.");
inline constexpr Rule kNameCollision =
    Warning("name-collision",
            "Two tensors arrive at the same name by different routes. Both are "
            "kept, and the later one gets a suffix such as #2.");
inline constexpr Rule kUnreadableTensor =
    Warning("unreadable-tensor",
            "A tensor is valid, but has no data, is nested, or is sparse and "
            "too large as a dense array. It is listed and "
            "cannot be read. `convert --skip-unreadable` leaves it out.");
inline constexpr Rule kBadCrc = Damaged(
    "bad-crc", Code::kDataLoss,
    "Stored bytes do not match their CRC-32 checksum: the file was damaged or "
    "edited. Download it again. Tensors in other storages can still be read.");

inline constexpr Rule kUnsafePath =
    Escapes("unsafe-path",
            "The model names another file by a path that is absolute, has a "
            "`..` or hidden step, or has a meaning that depends on the system. "
            "A loader that follows it can leak or overwrite your files. Keep "
            "data files beside the model and name them relative to it.");
inline constexpr Rule kLinkEscapes =
    Escapes("link-escapes",
            "A symbolic link leads out of the model's folder. If you made the "
            "link yourself, name its target's folder with --root.");
inline constexpr Rule kMissingFile =
    Invalid("missing-file", Code::kDataLoss,
            "A shard or data file that the model names is absent, or is not a "
            "regular file. Download the whole repository.");

inline constexpr const Rule* kCommonRules[] = {&kIoError,
                                               &kNotRegularFile,
                                               &kInternalError,
                                               &kOverLimit,
                                               &kOutOfMemory,
                                               &kUnknownFormat,
                                               &kUnsupportedFormat,
                                               &kUnsupportedVersion,
                                               &kUnsupportedDType,
                                               &kExtensionMismatch,
                                               &kEmptyFile,
                                               &kLfsPointer,
                                               &kHtmlPage,
                                               &kErrorText,
                                               &kZeroFilled,
                                               &kTruncated,
                                               &kTrailingBytes,
                                               &kShapeOverflow,
                                               &kByteLength,
                                               &kViewBounds,
                                               &kOverlap,
                                               &kGap,
                                               &kUnaccountedBytes,
                                               &kDuplicateName,
                                               &kNameCollision,
                                               &kUnreadableTensor,
                                               &kBadCrc,
                                               &kUnsafePath,
                                               &kLinkEscapes,
                                               &kMissingFile};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_COMMON_H_
