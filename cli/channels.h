// The pipes to the installed command's Python half, which holds the sockets and
// the credentials; python/tensorgate/_remote/command.py is the other end.
#ifndef TENSORGATE_CLI_CHANNELS_H_
#define TENSORGATE_CLI_CHANNELS_H_

#include <memory>
#include <string>

#include "tensorgate/transport.h"

namespace tensorgate::cli {

// Null unless that half started this process.
std::shared_ptr<Transport> TransportByChannels(std::string url);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_CHANNELS_H_
