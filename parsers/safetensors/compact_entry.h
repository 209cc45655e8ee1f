#ifndef TENSORGATE_PARSERS_SAFETENSORS_COMPACT_ENTRY_H_
#define TENSORGATE_PARSERS_SAFETENSORS_COMPACT_ENTRY_H_

#include "base/cursor.h"
#include "parsers/safetensors/header.h"

namespace tensorgate::safetensors {

// A short cut for an entry as nearly every writer spells it:
//   {"dtype":"F32","shape":[2,3],"data_offsets":[0,24]}
// It finds no faults. For any other text it returns false and leaves `in` where
// it was, so that the JSON reader decides.
bool ReadCompactEntry(Cursor& in, uint64_t max_rank, Entry& entry);

}  // namespace tensorgate::safetensors

#endif  // TENSORGATE_PARSERS_SAFETENSORS_COMPACT_ENTRY_H_
