// Rules about files that are read through a Transport.
#ifndef TENSORGATE_BASE_RULES_REMOTE_H_
#define TENSORGATE_BASE_RULES_REMOTE_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kFetchFailed = Unchecked(
    "fetch-failed", Code::kUnavailable,
    "A remote file or listing could not be fetched. This says nothing about "
    "its contents. Fix the cause in the message, or try again later.");
inline constexpr Rule kBadListing = Unchecked(
    "bad-listing", Code::kDataLoss,
    "The server lists a path that no folder could hold, such as one with a "
    "\"..\" step, or contradicts itself. That entry was not fetched. A "
    "download of the repository could write outside its folder.");
inline constexpr Rule kHeadersNotRead = Note(
    "headers-not-read",
    "In a checkpoint, a ZIP header lies before each storage. Fetching each "
    "would take a request, so --quick left them out along with the payloads. "
    "To torch.load, damage there means wrong tensors or a failed load. But an "
    "unpacker such as bsdtar may take other names from them, so run a full "
    "check before unpacking the file. The directory, the pickles and all other "
    "members were checked.");

inline constexpr const Rule* kRemoteRules[] = {&kFetchFailed, &kBadListing,
                                               &kHeadersNotRead};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_REMOTE_H_
