#include "loaders/flax/formats.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "loaders/archive.h"
#include "loaders/magics.h"
#include "loaders/members.h"

namespace tensorgate {
namespace {

bool SkipMsgpackMap(Cursor& in) {
  const int tag = in.Peek();
  return (tag == 0xDE && in.Skip(3, "a map").ok()) ||
         (tag > 0x80 && tag <= 0x8F && in.Skip(1, "a map").ok());
}

bool SkipMsgpackKey(Cursor& in) {
  const int tag = in.Consume('\xD9') ? 0 : 0xA0;
  const int length = in.Read<uint8_t>("a key").value_or(0) - tag;
  if (length <= 0 || (tag != 0 && length >= 32)) return false;
  const absl::StatusOr<std::string_view> key = in.ReadString(length, "a key");
  return key.ok() && std::ranges::all_of(*key, absl::ascii_isprint);
}

// Flax writes nested maps whose leaves are arrays, as the extension type 1.
Match MatchMsgpack(const Probe& probe) {
  Cursor in(probe.head);
  if (!SkipMsgpackMap(in)) return Match::kNo;
  while (SkipMsgpackKey(in)) {
    const int tag = in.Peek();
    if (tag >= 0xC7 && tag <= 0xC9 &&
        in.Skip(1 + (1 << (tag - 0xC7)), "a length").ok() && in.Consume('\x01'))
      return Match::kYes;
    if (!SkipMsgpackMap(in)) break;
  }
  return Match::kIfNamedSo;
}

absl::Status Refuse(LoadContext&, const Input&) {
  return Fault(rules::kUnsupportedFormat,
               "tensorgate does not read msgpack files, as Flax writes them");
}

}  // namespace

constexpr Format kFlaxFormat = {.name = "msgpack",
                                .extensions = ".msgpack",
                                .match = MatchMsgpack,
                                .load = Refuse,
                                .is_read_by_name = true};

}  // namespace tensorgate
