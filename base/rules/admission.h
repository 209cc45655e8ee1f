// Rules about locks and signatures, and how a folder can differ from them.
#ifndef TENSORGATE_BASE_RULES_ADMISSION_H_
#define TENSORGATE_BASE_RULES_ADMISSION_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kFileDiffers =
    Damaged("file-differs", Code::kDataLoss,
            "The file is not the one that was locked or signed. Restore it, or "
            "review the change and lock the folder again.");
inline constexpr Rule kFileAdded =
    Damaged("file-added", Code::kDataLoss,
            "The lock or the signature does not list this file, and one more "
            "file can change what a loader does. Remove it, or review it and "
            "lock the folder again.");
inline constexpr Rule kFileRemoved =
    Damaged("file-removed", Code::kNotFound,
            "The lock or the signature lists this file, but the folder lacks "
            "it. Download the whole repository.");
inline constexpr Rule kUnsignedFile =
    Warning("unsigned-file",
            "The signer left this file out, although it is a model, code or a "
            "file that loaders read. Its content was checked, but anyone could "
            "have put it there.");

inline constexpr Rule kLockSyntax =
    Unchecked("lock-syntax", Code::kInvalidArgument,
              "The lock is not as `tensorgate lock` writes it, or has a schema "
              "from a later release. Restore it, or upgrade tensorgate.");
inline constexpr Rule kLockInFolder = Unchecked(
    "lock-in-folder", Code::kFailedPrecondition,
    "Whoever can change a folder can change a lock in it, so such a lock may "
    "neither waive a finding nor loosen the policy. Keep the lock elsewhere.");

inline constexpr Rule kBadSignature = Invalid(
    "bad-signature", Code::kUnauthenticated,
    "The signature is malformed, was changed, or was made with another key. "
    "Nothing in it was believed. Make sure that you have the publisher's key.");
inline constexpr Rule kUnsupportedSignature = Unchecked(
    "unsupported-signature", Code::kUnimplemented,
    "Only OpenSSF model signatures of version 1.0 in key mode, over SHA-256 or "
    "BLAKE2b, are verified. Verify this one with `model_signing`, and then run "
    "`tensorgate lock`.");
inline constexpr Rule kBadPublicKey =
    Unchecked("bad-public-key", Code::kInvalidArgument,
              "The key must be a PEM file that starts with BEGIN PUBLIC KEY, "
              "for ECDSA on P-256, P-384 or P-521.");

inline constexpr const Rule* kAdmissionRules[] = {
    &kFileDiffers, &kFileAdded,    &kFileRemoved,  &kUnsignedFile,
    &kLockSyntax,  &kLockInFolder, &kBadSignature, &kUnsupportedSignature,
    &kBadPublicKey};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_ADMISSION_H_
