// Judges what a manifest says of one blob, before any file is looked for.
#ifndef TENSORGATE_VALIDATORS_STORE_DESCRIPTOR_H_
#define TENSORGATE_VALIDATORS_STORE_DESCRIPTOR_H_

#include <cstdint>
#include <optional>
#include <string>

#include "base/findings.h"
#include "parsers/store/manifest.h"

namespace tensorgate {

enum class StoreKind : uint8_t { kOllama, kOci };

// Reports a digest or a path that leaves the store or cannot be used. Returns
// the blob's path from the store's root, unless the digest gives none.
std::optional<std::string> CheckDescriptor(const BlobDescriptor& blob,
                                           StoreKind store, Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_STORE_DESCRIPTOR_H_
