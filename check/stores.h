#ifndef TENSORGATE_CHECK_STORES_H_
#define TENSORGATE_CHECK_STORES_H_

#include <cstddef>
#include <map>
#include <span>

#include "base/findings.h"
#include "check/entry.h"
#include "check/tracked_files.h"
#include "tensorgate/check.h"

namespace tensorgate {

// What the manifests of Ollama's stores and of OCI layouts show. It is kept
// apart until the end, because loading a file replaces its entry's report.
struct StoreFindings {
  // Both are by the index of the entry.
  std::map<size_t, Findings> problems;
  // The models that a file belongs to.
  std::map<size_t, Findings> owners;

  // A file is given its models only if it is reported anyway.
  void AddTo(std::span<Entry> entries) const;
};

// Reads the manifests of the stores in the listed folders, and sets
// `Entry::stored` for them and for their blobs.
StoreFindings ReadStores(Listing& listing, const CheckOptions& options,
                         FileHistory& history);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_STORES_H_
