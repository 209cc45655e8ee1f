// A vectorizer makes a sparse matrix with a column for each word, and takes the
// columns' indices from its vocabulary. SciPy does not check them.
#include <algorithm>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "validators/pickle/states/checks.h"

namespace tensorgate::pickle {

absl::Status CheckVocabulary(StateReader& reader, Ref vectorizer) {
  constexpr uint64_t kBytesPerWord = 40;
  const Graph& graph = reader.graph();
  const Ref vocabulary = reader.Attribute(vectorizer, "vocabulary_");
  if (vocabulary.is(Kind::kNone)) return absl::OkStatus();
  if (!vocabulary.is(Kind::kDict))
    return Unclear("a vocabulary that is no plain dict");
  const std::span<const Ref> items = graph.Items(vocabulary);
  RETURN_IF_ERROR(reader.budget().Charge(items.size() / 2 * kBytesPerWord,
                                         "memory for checking a vocabulary"));
  absl::flat_hash_set<std::string_view> words;
  uint64_t last = 0;
  for (size_t i = 0; i < items.size(); i += 2) {
    const std::string_view word = graph.Text(items[i]);
    RETURN_IF_ERROR(ChargeWork(word.size() + kBytesPerWord));
    // Other keys may be equal to a word, so they do not count.
    if (items[i].is(Kind::kText) ||
        (items[i].is(Kind::kString) &&
         std::ranges::all_of(word, absl::ascii_isascii)))
      words.insert(word);
    ASSIGN_OR_RETURN(const int64_t column,
                     reader.Integer(items[i + 1], "a word's column"));
    last = std::max<uint64_t>(last, column);
  }
  if (items.empty() || last < words.size()) return absl::OkStatus();
  if (last < items.size() / 2) return Unclear("words that may be repeated");
  return Broken(absl::StrCat("the column ", static_cast<int64_t>(last),
                             " in a vocabulary of ", items.size() / 2,
                             " words"));
}

}  // namespace tensorgate::pickle
