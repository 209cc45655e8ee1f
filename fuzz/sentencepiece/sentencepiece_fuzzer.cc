// Oracles: in a character map that passes, a search as sentencepiece makes it
// stays within the trie, the replacements and its array of results; a model
// that is written twice has twice the pieces and the same settings; what is
// reported is printable.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/cursor.h"
#include "base/slice.h"
#include "fuzz/oracle.h"
#include "fuzz/report_oracle.h"
#include "parsers/sentencepiece/model.h"
#include "validators/sentencepiece/character_map.h"
#include "validators/vocabulary_files.h"

namespace tensorgate::fuzz {
namespace {

uint32_t WordAt(ByteSpan bytes, uint64_t index) {
  const auto word = Cursor(DropPrefix(bytes, 4 * index)).Read<uint32_t>("");
  FUZZ_CHECK(word.ok(), "unit ", index);
  return *word;
}

uint32_t OffsetOf(uint32_t unit) { return unit >> 10 << ((unit & 512) >> 6); }

// Tries every byte at each step, depth first, for a bounded number of steps.
void Search(ByteSpan map) {
  const ByteSpan rest = DropPrefix(map, 4);
  const ByteSpan trie = Prefix(rest, WordAt(map, 0));
  const std::string_view replacements = AsText(DropPrefix(rest, trie.size()));
  struct State {
    uint32_t base;
    int matches;
  };
  std::vector<State> pending = {{OffsetOf(WordAt(trie, 0)), 0}};
  for (int steps = 0; steps < 100 && !pending.empty(); ++steps) {
    const State from = pending.back();
    pending.pop_back();
    for (uint32_t byte = 0; byte < 256; ++byte) {
      const uint32_t unit = WordAt(trie, from.base ^ byte);
      if ((unit & 0x800000FF) != byte) continue;
      State& to = pending.emplace_back(
          State{from.base ^ byte ^ OffsetOf(unit), from.matches});
      if ((unit & 256) == 0) continue;
      ++to.matches;
      FUZZ_CHECK(to.matches <= 32);
      const uint32_t start = WordAt(trie, to.base) & 0x7FFFFFFF;
      FUZZ_CHECK(replacements.find('\0', start) != std::string_view::npos);
    }
  }
}

void Fuzz(ByteSpan bytes) {
  Budget budget(kLimits);
  Findings findings;
  CheckTokenizerModel(bytes, budget, findings);
  CheckReport({.verdict = findings.verdict(), .findings = findings.list()});

  const auto model = sentencepiece::ParseModel(bytes, budget);
  if (!model.ok()) return;
  for (const auto& map : {model->normalizer, model->denormalizer}) {
    if (!map.bytes.empty() && CheckCharacterMap(map, budget).ok())
      Search(map.bytes);
  }
  const std::string twice = absl::StrCat(AsText(bytes), AsText(bytes));
  Budget ample{Limits()};
  const auto merged = sentencepiece::ParseModel(AsBytes(twice), ample);
  FUZZ_CHECK(merged.ok(), merged.status().ToString());
  FUZZ_CHECK(merged->pieces.size() == 2 * model->pieces.size());
  FUZZ_CHECK(merged->algorithm == model->algorithm &&
             merged->unk_id == model->unk_id);
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Fuzz({data, size});
  return 0;
}
