#include "loaders/magics.h"

#include <array>

#include "base/cursor.h"
#include "base/slice.h"

namespace tensorgate {

bool HasAt(const Source& source, uint64_t offset, std::string_view magic) {
  std::array<uint8_t, 8> buffer;
  const MutableByteSpan bytes = Prefix(buffer, magic.size());
  return (CheckedU64(offset) + magic.size()).AtMost(source.size()) &&
         source.ReadAt(offset, bytes).ok() && AsText(bytes) == magic;
}

Match MatchFlatBuffer(const Probe& probe, std::string_view identifier) {
  Cursor in(probe.head);
  const uint32_t root = in.Read<uint32_t>("the root").value_or(0);
  if (!in.Consume(identifier)) return Match::kNo;
  // Writers put the root near the start, but loaders follow it anywhere.
  if (root < (1 << 16)) return Match::kYes;
  return root < probe.source.size() ? Match::kIfNamedSo : Match::kNo;
}

}  // namespace tensorgate
