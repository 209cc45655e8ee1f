// Random changes break the lengths around a protobuf field, and the CRCs of a
// table's blocks. This mutator keeps the first and repairs the second.
#include "fuzz/mutator.h"

#include <cstring>
#include <string>
#include <vector>

#include "base/cursor.h"
#include "parsers/protobuf/wire.h"
#include "parsers/tensorflow/crc.h"
#include "parsers/tensorflow/table.h"

namespace tensorgate::fuzz {
namespace {

// Repeats or drops one field, or changes what is in it.
std::string MutateMessage(std::string_view message, Random& random, int depth) {
  struct Span {
    protobuf::FieldHead head;
    size_t begin;
    size_t end;
  };
  std::vector<Span> fields;
  for (Cursor in(AsBytes(message)); !in.at_end();) {
    const size_t begin = in.offset();
    const auto head = protobuf::ReadFieldHead(in);
    if (!head.ok() || !in.Skip(head->body_bytes(), "a field").ok())
      return MutateBytes(message);
    fields.push_back({*head, begin, in.offset()});
  }
  if (fields.empty() || depth > 16) return MutateBytes(message);
  auto [head, begin, end] = fields[random.Below(fields.size())];
  const std::string_view field = message.substr(begin, end - begin);
  std::string out(message.substr(0, begin));
  if (random.OneIn(12)) {
    if (random.OneIn(2)) out.append(field).append(field);
  } else if (head.wire == protobuf::WireType::kLength) {
    const std::string body = MutateMessage(
        field.substr(field.size() - head.value), random, depth + 1);
    head.value = body.size();
    protobuf::AppendFieldHead(head, out);
    out += body;
  } else {
    head.value = random.OneIn(4) ? ~head.value : random.Below(32);
    protobuf::AppendFieldHead(head, out);
  }
  return out.append(message.substr(end));
}

// A block ends where the next four bytes are its CRC. Changes one block in
// place, and gives it the new CRC.
std::string MutateTable(std::string_view file, Random& random) {
  std::vector<std::pair<size_t, size_t>> blocks;
  tensorflow::MaskedCrc crc;
  for (size_t begin = 0, end = 1; end + 4 <= file.size(); ++end) {
    crc.Add(AsBytes(file.substr(end - 1, 1)));
    const uint32_t value = crc.value();
    if (std::memcmp(&value, &file[end], 4) != 0) continue;
    blocks.emplace_back(begin, end - begin);
    begin = end += 4;
    crc = {};
  }
  if (blocks.empty()) return MutateBytes(file);
  const auto [begin, size] =
      blocks[random.OneIn(2) ? 0 : random.Below(blocks.size())];
  std::string block = MutateBytes(file.substr(begin, size));
  block.resize(size);
  crc = {};
  crc.Add(AsBytes(block));
  const uint32_t value = crc.value();
  block.append(reinterpret_cast<const char*>(&value), 4);
  return std::string(file).replace(begin, block.size(), block);
}

std::string Mutate(std::string_view file, Random& random) {
  return file.ends_with(tensorflow::kTableMagic)
             ? MutateTable(file, random)
             : MutateMessage(file, random, 0);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  return tensorgate::fuzz::MutateBundle(tensorgate::fuzz::Mutate, data, size,
                                        max_size, seed);
}
