#ifndef TENSORGATE_VALIDATORS_ZIP_SKIPPED_HEADERS_H_
#define TENSORGATE_VALIDATORS_ZIP_SKIPPED_HEADERS_H_

#include "parsers/zip/directory.h"

namespace tensorgate {

// Sets `is_skipped` in the members that a PyTorch checkpoint would have as its
// storages, if fetching their local headers would be costly. Returns whether it
// set any.
//
// PyTorch and zipfile take the names and sizes from the directory. To them a
// local header only moves the start of the data, and a storage's bytes are
// numbers wherever they start. That does not hold for libarchive, which unpacks
// a member under its local name.
bool SkipStorageHeaders(const ZipLocalReader& reader);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_ZIP_SKIPPED_HEADERS_H_
