// The layout of the Hugging Face cache. REPO/snapshots/REVISION/NAME is a link
// to REPO/blobs/DIGEST, which is a file or a link into a store that all
// repositories share, blobs/ beside them. All paths here are absolute, with no
// link before their last step.
#ifndef TENSORGATE_IO_HUB_CACHE_H_
#define TENSORGATE_IO_HUB_CACHE_H_

#include <optional>
#include <string>
#include <string_view>

namespace tensorgate {

// The repository in whose snapshots/ or blobs/ `path` lies; empty if none.
std::string_view CacheRepositoryOf(std::string_view path);

// Whether that repository is named as a cache names it: "models--org--name".
bool IsInNamedRepository(std::string_view path);

// Whether a link at `link` that ends at `target` is one that a cache makes: to
// a blob of its own repository, or to one in the marked, shared store.
bool IsCacheLink(std::string_view link, std::string_view target);

// Whether `path` is named by a digest, in a repository's blobs/ or in the
// store.
bool IsCacheBlob(std::string_view path);

// The SHA-256 that names the blob which `location` is or links to. Empty for
// small files, whose blobs are named by a Git hash.
std::optional<std::string> BlobSha256(const std::string& location);

}  // namespace tensorgate

#endif  // TENSORGATE_IO_HUB_CACHE_H_
