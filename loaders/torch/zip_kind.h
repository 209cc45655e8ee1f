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
  // Whether it is TorchScript, or a .pt2 archive in today's layout.
  bool is_script = false;
  bool is_export = false;
  // Why it has no tensors to give. If this is OK, it is a .pt2 archive or
  // `root` has a data.pkl.
  absl::Status refusal;
};

// False only if torch.load, torch.jit.load, torch.export.load and torch.package
// all refuse the archive before they read a member.
bool MayBeTorchZip(const ZipArchive& archive);
bool StartsWithTorchMember(ByteSpan head);

// Whether AOTInductor's package loader would take this member for a part of a
// compiled model.
bool IsCompiledCode(std::string_view name);

// Reports compiled code, and a root folder that torch.load would not find.
ZipKind IdentifyZip(const ZipArchive& archive, Findings& findings);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_LOADERS_TORCH_ZIP_KIND_H_
