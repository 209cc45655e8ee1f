// The one recursion. Bytes inside a file, be they a member, the content of a
// compressed stream or another reading of the whole, take the same path as a
// file, and so get the verdict that they would get alone. They share the outer
// file's budget and limit on nesting, and earn no further expansion.
#ifndef TENSORGATE_LOADERS_MEMBERS_H_
#define TENSORGATE_LOADERS_MEMBERS_H_

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/scan_context.h"
#include "containers/container.h"
#include "loaders/load.h"
#include "loaders/load_context.h"
#include "validators/resolver.h"

namespace tensorgate {

// Runs `load` on a model of its own, one level deeper than `outer`. The result
// has all its findings.
LoadContext::Result LoadNested(
    const ScanContext& outer, OpenedFile file, const LoadMode& mode,
    const Resolver& resolver,
    absl::FunctionRef<absl::Status(LoadContext&, const Input&)> load =
        [](LoadContext& context, const Input& input) {
          return LoadFile(context, input);
        });

// A finding about a member alone, as one about its container.
Finding InMember(Finding finding, const Member& member);

// Reports a failure of Container::OpenMember(), unless that repeats a finding.
void ReportUnopened(const absl::Status& fault, Findings& findings);

enum class MemberRole : uint8_t {
  // The archive is a folder, whose files loaders read once it is unpacked.
  kFileOfFolder,
  // The archive is one model, and nothing would run the member as a program.
  kExtra,
};

// What a member is besides a model: code, a configuration, a tokenizer, a
// template, or the program of a framework that loads the whole archive.
void CheckByName(const ScanContext& scan, const Container& members,
                 const Member& member, MemberRole role);

// Checks a member that the format's loader does not ask for.
// What makes it invalid leaves the model `unchecked`, and its tensors readable.
void ScanMember(const ScanContext& scan, const OpenedFile& whole,
                Container& members, size_t index);

// The same for bytes that a loader may go on to read, such as a save nested in
// a pickle. An archive there is `unchecked` at best.
void ScanRegion(const ScanContext& scan, const Region& region);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_MEMBERS_H_
