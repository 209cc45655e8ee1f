#ifndef TENSORGATE_IO_REMOTE_FETCHED_FILE_H_
#define TENSORGATE_IO_REMOTE_FETCHED_FILE_H_

#include <memory>

#include "base/source.h"
#include "io/remote/fetcher.h"
#include "tensorgate/transport.h"

namespace tensorgate {

// A source that gives the same bytes at every read, or fails, whatever the
// server does. It fetches in few, large requests. If `is_local`, it only passes
// reads on.
std::shared_ptr<const Source> FetchedFile(std::shared_ptr<Fetcher> fetcher,
                                          const RemoteFile& file,
                                          bool is_local);

}  // namespace tensorgate

#endif  // TENSORGATE_IO_REMOTE_FETCHED_FILE_H_
