// Rules for archives and compressed streams.
#ifndef TENSORGATE_BASE_RULES_ARCHIVE_H_
#define TENSORGATE_BASE_RULES_ARCHIVE_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kZipStructure =
    Invalid("zip-structure", Code::kDataLoss,
            "A record of the ZIP archive is missing, malformed or impossible. "
            "The file is damaged: download it again.");
inline constexpr Rule kZipAmbiguous =
    Invalid("zip-ambiguous", Code::kDataLoss,
            "The ZIP archive can be read in more than one way, so a scanner "
            "can be shown other members than a loader. Joining two files has "
            "this effect too. Do not load it.");
inline constexpr Rule kZipHeaderMismatch =
    Invalid("zip-header-mismatch", Code::kDataLoss,
            "A ZIP archive describes each member twice, and the two "
            "descriptions differ. Readers disagree on which one counts, which "
            "has been used to get past scanners. Do not load it.");
inline constexpr Rule kZipEncrypted = Invalid(
    "zip-encrypted", Code::kDataLoss,
    "A ZIP member is marked as encrypted or as a patch. No model writer does "
    "that, and the mark has been used to make scanners skip a member. If you "
    "set a password yourself, unpack the archive first.");
inline constexpr Rule kZipLink = Escapes(
    "zip-link",
    "A ZIP member is a symbolic link. unzip creates it, so a loader would read "
    "another file than the one that was checked. Pack the archive again "
    "without `zip -y`.");
inline constexpr Rule kZipUnsupported =
    Unchecked("zip-unsupported", Code::kUnimplemented,
              "The ZIP archive spans several files, or a member is compressed "
              "by a method other than deflate, so it was not read. Pack it "
              "again as one file with `zip -0`.");
inline constexpr Rule kBadDeflate =
    Damaged("bad-deflate", Code::kDataLoss,
            "A compressed member cannot be inflated, or inflates to another "
            "size than declared. Download the file again. Tensors in other "
            "members can still be read.");
inline constexpr Rule kBadMetadataCrc = Invalid(
    "bad-metadata-crc", Code::kDataLoss,
    "A member that describes the tensors does not match its CRC-32 checksum, "
    "so no name or shape can be trusted. Download the file again.");
inline constexpr Rule kNoChecksums =
    Note("no-checksums",
         "The archive was saved without CRC-32 checksums, so damage to its "
         "tensors cannot be detected.");
inline constexpr Rule kDeflatedStorage = Warning(
    "deflated-storage",
    "A checkpoint's storage is compressed, as happens when it is zipped again. "
    "torch.load(mmap=True), which transformers calls, silently takes the "
    "compressed bytes for the weights. Convert the file, or pack it with `zip "
    "-0`.");
inline constexpr Rule kTarStructure =
    Invalid("tar-structure", Code::kDataLoss,
            "A header of the TAR archive is malformed, or readers would "
            "disagree on what it means. The file is damaged or crafted.");
inline constexpr Rule kTarLink =
    Escapes("tar-link",
            "A TAR member is a link, a device or a pipe. torch.load unpacks "
            "members to disk and opens them, so it would read or write outside "
            "the archive. Do not load it.");
inline constexpr Rule kTarFirstName = Unchecked(
    "tar-first-name", Code::kUnimplemented,
    "A TAR archive starts with its first member's name, and pickle.load or "
    "joblib.load would take this one for an import, as they do "
    "\"config.json\". "
    "They would run a module of that name if there were one, and then fail. "
    "The members were "
    "checked and can be converted. Pack them as `tar -C FOLDER .` does, or "
    "unpack the archive.");
inline constexpr Rule kTarSparse =
    Unchecked("tar-sparse", Code::kUnimplemented,
              "A TAR member is stored as a sparse file, so neither it nor what "
              "follows was read. Pack the archive again without --sparse.");
inline constexpr Rule kBadCompression = Invalid(
    "bad-compression", Code::kDataLoss,
    "A compressed file is corrupt, fails its own checksum, or has other "
    "bytes after its end. Download it again.");
inline constexpr Rule kUncheckedConfiguration = Unchecked(
    "unchecked-configuration", Code::kUnimplemented,
    "The archive belongs to a framework, such as NeMo or Stable-Baselines3, "
    "whose loader imports and calls what a configuration in it names. "
    "tensorgate does not check that configuration. The weights were checked, "
    "and `tensorgate convert` writes them without it.");

inline constexpr const Rule* kArchiveRules[] = {
    &kZipStructure,      &kZipAmbiguous,
    &kZipHeaderMismatch, &kZipEncrypted,
    &kZipUnsupported,    &kBadDeflate,
    &kBadMetadataCrc,    &kNoChecksums,
    &kDeflatedStorage,   &kTarStructure,
    &kTarLink,           &kTarSparse,
    &kBadCompression,    &kUncheckedConfiguration,
    &kZipLink,           &kTarFirstName};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_ARCHIVE_H_
