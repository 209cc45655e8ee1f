#ifndef TENSORGATE_LOADERS_TORCH_ZIP_KIND_H_
#define TENSORGATE_LOADERS_TORCH_ZIP_KIND_H_

#include <string_view>

#include "absl/status/status.h"
#include "base/findings.h"
#include "containers/zip_archive.h"

namespace tensorgate::torch {

// What a ZIP archive is, by the names of its members.
struct ZipKind {
  std::string_view format;
  // The checkpoint's folder, with its slash. May be empty.
  std::string_view root;
  bool has_code = false;
  // Why it has no tensors to give. If this is OK, `root` has a data.pkl.
  absl::Status refusal;
};

// False only if torch.load, torch.jit.load, torch.export.load and torch.package
// all refuse the archive before they read a member.
bool MayBeTorchZip(const ZipArchive& archive);
bool StartsWithTorchMember(ByteSpan head);

// Reports TorchScript's code, and a root folder that torch.load would not find.
ZipKind IdentifyZip(const ZipArchive& archive, Findings& findings);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_LOADERS_TORCH_ZIP_KIND_H_
