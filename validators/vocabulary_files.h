// The files of a tokenizer that are not JSON.
#ifndef TENSORGATE_VALIDATORS_VOCABULARY_FILES_H_
#define TENSORGATE_VALIDATORS_VOCABULARY_FILES_H_

#include <string_view>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/findings.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Whether a loader takes a file of this name for a SentencePiece or tiktoken
// model. Either may lie under the other's name.
bool IsTokenizerModel(std::string_view path);

// Whether a file under another ".model" name shows itself to be SentencePiece.
bool IsRenamedTokenizerModel(std::string_view path, ByteSpan head);

void CheckTokenizerModel(ByteSpan bytes, Budget& budget, Findings& findings);

// Whether a loader reads the file as lines of words: vocab.txt and its like.
bool IsWordList(std::string_view path);

// Fails for what a failed download leaves under such a name. `head` is the
// start of a file of `size` bytes.
absl::Status CheckWordList(std::string_view path, ByteSpan head, uint64_t size);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_VOCABULARY_FILES_H_
