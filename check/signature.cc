// Holds a folder to an OpenSSF model signature, with the file set that the
// model-signing package (1.1) uses.
#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/opened_file.h"
#include "base/rules/admission.h"
#include "base/status_macros.h"
#include "check/differences.h"
#include "check/inventory.h"
#include "check/whole_file.h"
#include "io/folder_walk.h"
#include "parsers/signature/bundle.h"
#include "parsers/signature/statement.h"
#include "tensorgate/admit.h"
#include "tensorgate/text.h"
#include "validators/signature/public_key.h"
#include "validators/signature/signed_files.h"

namespace tensorgate {
namespace {

constexpr std::string_view kGitPaths[] = {".git", ".gitattributes", ".github",
                                          ".gitignore"};

struct Signed {
  SignedFiles files;
  std::vector<std::string> ignored_paths;
};

// The statement is not parsed until the key has vouched for it.
absl::StatusOr<Signed> ReadSignature(ByteSpan json, const PublicKey& key,
                                     Budget& budget) {
  ASSIGN_OR_RETURN(const SignatureBundle bundle,
                   ParseSignatureBundle(json, budget));
  RETURN_IF_ERROR(key.Verify(bundle));
  absl::StatusOr<SignedStatement> statement =
      ParseSignedStatement(AsBytes(bundle.payload), budget);
  // An offset in the payload would be taken for one in the file.
  if (!statement.ok()) {
    const Finding cause = ToFinding(statement.status());
    return Fault(*cause.rule, "in the signed payload: " + cause.message);
  }
  ASSIGN_OR_RETURN(SignedFiles files, CheckStatement(*statement));
  return Signed{std::move(files), std::move(statement->ignored_paths)};
}

// The signature comes with the download, so its damage is the download's.
absl::StatusOr<Admission> Refusal(const std::string& signature_path,
                                  const absl::Status& fault,
                                  const Policy& policy) {
  Finding finding = ToFinding(fault);
  if (finding.rule->verdict != Verdict::kInvalid)
    return Located(signature_path, fault);
  finding.rule = &rules::kBadSignature;
  return Admission{.report = {.files = {{.path = signature_path,
                                         .format = "signature",
                                         .verdict = Verdict::kInvalid,
                                         .findings = {std::move(finding)}}}},
                   .policy = policy};
}

template <typename Paths>
bool IsWithinAny(std::string_view path, const Paths& folders) {
  return std::ranges::any_of(folders, [path](std::string_view folder) {
    return !folder.empty() && IsBeneath(path, folder);
  });
}

// The signature of one file does not cover the files that it names.
void WarnOfUnsignedParts(Report& report) {
  for (FileReport& file : report.files) {
    Findings findings;
    for (const std::string& part : file.parts) {
      findings.Add(rules::kUnsignedFile,
                   absl::StrCat("the signature leaves out its part ",
                                Quote(BaseName(part))));
    }
    file.findings.insert(file.findings.end(), findings.list().begin(),
                         findings.list().end());
  }
}

}  // namespace

absl::StatusOr<Admission> VerifySignature(const std::string& path,
                                          const std::string& signature_path,
                                          const std::string& public_key_path,
                                          const AdmitOptions& options) {
  if (!Exists(path))
    return absl::InvalidArgumentError(Escape(path) +
                                      ": there is no such folder");
  const absl::StatusOr<PublicKey> key = ParseWholeFile(
      public_key_path,
      [](ByteSpan pem, Budget&) { return PublicKey::FromPem(pem); });
  if (!key.ok()) return Located(public_key_path, key.status());
  absl::StatusOr<Signed> contents =
      ParseWholeFile(signature_path, [&](ByteSpan json, Budget& budget) {
        return ReadSignature(json, *key, budget);
      });
  if (!contents.ok())
    return Refusal(signature_path, contents.status(), options.policy);

  const SignedFiles& files = contents->files;
  if (files.digests.contains(".") == IsFolder(path)) {
    return absl::InvalidArgumentError(
        absl::StrCat(Escape(signature_path), ": is the signature of ",
                     IsFolder(path) ? "one file, not of a folder"
                                    : "a folder, not of one file"));
  }
  Record record{.name = "the signature", .hash = files.hash};
  // A signer can choose to sign Git's files too.
  bool signs_git = false;
  for (const auto& [name, digest] : files.digests) {
    record.files[name] = {digest};
    signs_git |= IsWithinAny(name, kGitPaths);
  }
  record.leaves_out = [&](std::string_view name) {
    return IsWithinAny(name, contents->ignored_paths) ||
           (!signs_git && IsWithinAny(name, kGitPaths));
  };
  const std::string own_path = PathWithin(path, signature_path);
  const auto is_optional = [&](std::string_view name) {
    return !record.files.contains(name) &&
           (name == own_path || record.leaves_out(name) ||
            IsDownloadersPath(name));
  };
  Inventory inventory =
      TakeInventory(path, options, {files.hash, files.sharding, is_optional});
  if (!IsFolder(path)) WarnOfUnsignedParts(inventory.admission.report);
  ReportDifferences(record, inventory);
  return std::move(inventory.admission);
}

}  // namespace tensorgate
