// Split sets: `name-00001-of-00003.gguf` and its siblings.
#ifndef TENSORGATE_VALIDATORS_GGUF_SPLIT_H_
#define TENSORGATE_VALIDATORS_GGUF_SPLIT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/findings.h"
#include "parsers/gguf/gguf.h"

namespace tensorgate {

// A file's place in its set. A whole file is part 0 of 1.
struct GgufSplit {
  uint64_t index = 0;
  uint64_t count = 1;
  // In all parts together.
  uint64_t tensor_count = 0;
};

// What the split.* keys say; empty, with a finding, if they are unusable.
std::optional<GgufSplit> CheckGgufSplitKeys(const GgufFile& file,
                                            Findings& findings);

// Checks the name of the file that was opened against its keys. Gives what the
// names of all parts start with; empty if there are no others to be found.
std::optional<std::string_view> CheckGgufPartName(std::string_view file_name,
                                                  const GgufSplit& split,
                                                  Findings& findings);

std::string GgufPartName(std::string_view prefix, uint64_t index,
                         uint64_t count);

// A sibling must be the part that its name promises, of the same set.
void CheckGgufSibling(const GgufSplit& expected, const GgufSplit& found,
                      Findings& findings);

void CheckGgufTensorTotal(const GgufSplit& split, uint64_t found,
                          Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_GGUF_SPLIT_H_
