// Rules about a download as a whole: its folder, its hashes and its values.
#ifndef TENSORGATE_BASE_RULES_FOLDER_H_
#define TENSORGATE_BASE_RULES_FOLDER_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kNothingToCheck =
    Unchecked("nothing-to-check", Code::kNotFound,
              "The folder holds no model, or --include and --exclude left "
              "none. See whether the download finished and the path is right.");
inline constexpr Rule kCancelled =
    Unchecked("cancelled", Code::kCancelled,
              "The caller stopped the check before this file was done.");
inline constexpr Rule kRemoteCode =
    Warning("remote-code",
            "The download holds code, such as a Python file, a script or a "
            "native library, or a configuration that tells a loader to import "
            "some. With `trust_remote_code=True` it runs with your rights. "
            "tensorgate does not judge code: read it first.");
inline constexpr Rule kBaseModel =
    Warning("base-model",
            "A configuration names another model, such as an adapter's base, "
            "which is loaded along with this folder. Check that model too.");
inline constexpr Rule kIncompleteShards = Warning(
    "incomplete-shards",
    "The file is named as one of several shards, but the folder has fewer of "
    "them, and no index that names it. Download the whole repository.");

inline constexpr Rule kResemblesPickle =
    Warning("resembles-pickle",
            "The file is not named like a model and is no pickle, but an "
            "unpickler would take its first lines for an import, without "
            "calling anything. Word lists that start with \"c\" or \"i\" do "
            "that by chance. Do not unpickle it.");

inline constexpr Rule kSha256Mismatch =
    Damaged("sha256-mismatch", Code::kDataLoss,
            "The file's SHA-256 is not the one in --sha256, in the checksums "
            "file, in the name of its blob or in the record of its download. "
            "It was damaged or replaced: delete it and download it again.");
inline constexpr Rule kDigestMismatch =
    Damaged("digest-mismatch", Code::kDataLoss,
            "The file's Git hash or SHA-512 is not the one in the name of its "
            "blob or in the record of its download. It was damaged or "
            "replaced: delete it and download it again.");
inline constexpr Rule kChangedSinceDownload = Note(
    "changed-since-download",
    "The file is not the one that `hf download --local-dir` fetched, and was "
    "written later. If you did not edit it, it was damaged in a copy or "
    "replaced: download it again.");
inline constexpr Rule kSha256Unlisted = Unchecked(
    "sha256-unlisted", Code::kNotFound,
    "A checksums file was given, but it has no line for this file, which is a "
    "model or is read with one, so nothing vouches for it. Add its line, or "
    "leave it out with --exclude.");
inline constexpr Rule kOnlyWeightsListed =
    Warning("only-weights-listed",
            "The checksums file lists only weights, so nothing vouches for "
            "this file, which is read with a model. Read it and add its line, "
            "or leave it out with --exclude.");
inline constexpr Rule kSha256Verified =
    Note("sha256-verified",
         "The model's bytes have the expected SHA-256. That shows that they "
         "arrived intact, not that their source is honest.");
inline constexpr Rule kDigestVerified =
    Note("digest-verified",
         "The model's bytes have the expected Git hash or SHA-512. That shows "
         "that they arrived intact, not that their source is honest.");
inline constexpr Rule kChecksumsSyntax =
    Unchecked("checksums-syntax", Code::kInvalidArgument,
              "The checksums file is not as `sha256sum` writes it: on each "
              "line 64 hex digits, white space and a file name.");
inline constexpr Rule kNotVerified =
    Note("not-verified",
         "--quick left the tensor payloads unread, so damage inside them would "
         "not show. Structure and pickles were checked in full.");

inline constexpr Rule kStoredModel =
    Note("stored-model",
         "Names the model that this file of an Ollama store or an OCI layout "
         "belongs to, and its place in that model.");
inline constexpr Rule kSizeMismatch =
    Damaged("size-mismatch", Code::kDataLoss,
            "A blob does not have the size that its manifest gives. Delete it "
            "and pull the model again.");
inline constexpr Rule kBadDigest =
    Invalid("bad-digest", Code::kDataLoss,
            "A manifest names a blob by something that is not a digest. Pull "
            "the model again.");
inline constexpr Rule kUnknownDigest =
    Warning("unknown-digest",
            "A manifest names a blob by a digest other than SHA-256 or "
            "SHA-512. The blob's content is checked, but its digest is not.");
inline constexpr Rule kAbsentBlob =
    Warning("absent-blob",
            "An OCI layout lacks a blob that it names. That is allowed, but "
            "whatever is fetched in its place has not been checked.");
inline constexpr Rule kPartsInOtherLayers = Unchecked(
    "parts-in-other-layers", Code::kUnimplemented,
    "A model in one TAR layer names files that may be in another, where they "
    "are checked alone. Unpack the model and check its folder.");
inline constexpr Rule kPartialDownload =
    Unchecked("partial-download", Code::kUnavailable,
              "The file is a download that is running or was interrupted. "
              "Finish it with `ollama pull`, or delete the file.");

inline constexpr Rule kFileChanged = Unchecked(
    "file-changed", Code::kAborted,
    "The file was written to, replaced or removed while it was being checked, "
    "so the findings and the hash may describe different bytes. Wait for "
    "whatever writes it, and check it again.");

// What a conversion can meet. A check never reports these.
inline constexpr Rule kDestinationInSource = Unchecked(
    "destination-in-source", Code::kInvalidArgument,
    "The write would replace a file that the source model needs, such as a "
    "shard or an ONNX data file, and leave that model broken. Nothing was "
    "written. Choose another name or folder.");
inline constexpr Rule kMetadataShortened = Warning(
    "metadata-shortened",
    "A metadata value is too large or too deep to carry, or has no form as "
    "text, so the converted file holds only its start or a placeholder. The "
    "tensors are complete. Keep the source if you need that value.");
inline constexpr Rule kPrefixAbsent =
    Warning("prefix-absent",
            "No tensor's name starts with a prefix that --strip-prefix gave. "
            "`inspect` shows the names.");
inline constexpr Rule kTieNotRestored = Warning(
    "tie-not-restored",
    "--tied once left a name out of a repository, and transformers is not "
    "known to tie that name again for this configuration. It would then start "
    "from random values. Convert without the flag.");
inline constexpr Rule kMayLoadDifferently = Warning(
    "may-load-differently",
    "A repository was cleaned, but from_pretrained may not give the model or "
    "the tokenizer that its source gives. The message says why, and what to "
    "do.");
inline constexpr Rule kTypeGuessed = Warning(
    "type-guessed",
    "--set added a GGUF key that tensorgate does not know, and took its type "
    "from its value. llama.cpp refuses a key of its own in another type. "
    "KEY:TYPE=VALUE gives the type.");

inline constexpr Rule kNanValues = Warning(
    "nan-values",
    "A tensor holds NaN, which spreads to every result that it touches. "
    "Training diverged, or the file is damaged. Reported only with --values.");
inline constexpr Rule kInfiniteValues =
    Warning("infinite-values",
            "A tensor holds infinities. An attention mask may; in weights they "
            "usually mean an overflow in a conversion to 16 bits. Reported "
            "only with --values.");
inline constexpr Rule kZeroTail =
    Warning("zero-tail",
            "A tensor ends in a long run of zeros, as when space was reserved "
            "and the download stopped. Padding rows look the same. Reported "
            "only with --values.");
inline constexpr Rule kZeroTensor =
    Note("zero-tensor",
         "A tensor holds only zeros. Untrained biases and adapters do; so does "
         "every tensor after the point where a download stopped. Reported only "
         "with --values.");

inline constexpr const Rule* kFolderRules[] = {
    &kNothingToCheck,      &kCancelled,          &kRemoteCode,
    &kBaseModel,           &kIncompleteShards,   &kResemblesPickle,
    &kSha256Mismatch,      &kSha256Unlisted,     &kSha256Verified,
    &kChecksumsSyntax,     &kNotVerified,        &kFileChanged,
    &kDestinationInSource, &kMetadataShortened,  &kNanValues,
    &kInfiniteValues,      &kZeroTail,           &kZeroTensor,
    &kDigestMismatch,      &kDigestVerified,     &kChangedSinceDownload,
    &kStoredModel,         &kSizeMismatch,       &kBadDigest,
    &kUnknownDigest,       &kAbsentBlob,         &kPartsInOtherLayers,
    &kPartialDownload,     &kOnlyWeightsListed,  &kPrefixAbsent,
    &kTieNotRestored,      &kMayLoadDifferently, &kTypeGuessed};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_FOLDER_H_
