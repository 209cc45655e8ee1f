// transformers passes parts of a tokenizer's JSON files to the tokenizer's
// constructor, which opens file names without joining them to the model's
// folder. So even "vocab.txt" names a file in the user's working folder. Saving
// a tokenizer never writes such a name.
#ifndef TENSORGATE_VALIDATORS_TOKENIZER_ARGUMENTS_H_
#define TENSORGATE_VALIDATORS_TOKENIZER_ARGUMENTS_H_

#include <string_view>

#include "base/findings.h"
#include "parsers/json/string_search.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Reports a string that is such a name, in the configuration `lower_name`.
void CheckTokenizerArgument(std::string_view lower_name,
                            const JsonString& string, Findings& findings);

// Whether a loader may take the file for a tokenizer.json.
bool IsSavedTokenizer(std::string_view lower_path);

// Reports a name in place of the vocabulary. The other strings are words.
void CheckSavedTokenizer(ByteSpan json, Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_TOKENIZER_ARGUMENTS_H_
