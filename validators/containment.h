// Containment: nothing that a model names may lie outside its folder. A model
// can reach out by a path in its metadata, by a symbolic link beside it, or by
// the name of an archive's member.
#ifndef TENSORGATE_VALIDATORS_CONTAINMENT_H_
#define TENSORGATE_VALIDATORS_CONTAINMENT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace tensorgate {

// A path from a file must be relative, with no `..` or hidden step, and no NUL,
// backslash or drive letter. onnx and transformers join such a path to the
// model's folder and open the result. Fails with `unsafe-path`.
absl::Status CheckRelativePath(std::string_view path);

// Loaders follow links wherever they lead. Fails with `link-escapes` unless
// `target` lies beneath one of `allowed`; all are real paths. `named_as` is the
// path that a model gave, if a model led to the link and not a folder's walk.
absl::Status CheckLinkTarget(std::string_view target,
                             std::span<const std::string> allowed,
                             std::optional<std::string_view> named_as = {});

// Fails with `unsafe-path` if unpacking a member of this name would write
// outside the folder, on any system.
absl::Status CheckMemberName(std::string_view name, uint64_t offset);

// Whether two names could be one path in two encodings: they differ only in
// steps where the `unicode` one is not ASCII.
bool IsSamePath(std::string_view raw, std::string_view unicode);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_CONTAINMENT_H_
