#ifndef TENSORGATE_CHECK_WHOLE_FILE_H_
#define TENSORGATE_CHECK_WHOLE_FILE_H_

#include <string>
#include <type_traits>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/status_macros.h"
#include "io/file_source.h"

namespace tensorgate {

// Reads a file that the user named, such as a lock, under the default limits,
// and returns what `parse(bytes, budget)` makes of it. The bytes are then gone.
template <typename Parse>
std::invoke_result_t<Parse, ByteSpan, Budget&> ParseWholeFile(
    const std::string& path, Parse parse) {
  ASSIGN_OR_RETURN(const OpenedFile file, OpenFile(path));
  Budget budget({});
  Arena arena;
  ASSIGN_OR_RETURN(
      const ByteSpan bytes,
      file.source->Fetch(0, file.source->size(), arena, budget, "the file"));
  return parse(bytes, budget);
}

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_WHOLE_FILE_H_
