#ifndef TENSORGATE_VALIDATORS_SENTENCEPIECE_MODEL_H_
#define TENSORGATE_VALIDATORS_SENTENCEPIECE_MODEL_H_

#include "base/budget.h"
#include "base/findings.h"
#include "parsers/sentencepiece/model.h"

namespace tensorgate::sentencepiece {

// Checks the pieces, the special ids and both character maps. The paths that
// training leaves in a model are never opened again, and are not judged.
void CheckModel(const ModelClaims& model, Budget& budget, Findings& findings);

}  // namespace tensorgate::sentencepiece

#endif  // TENSORGATE_VALIDATORS_SENTENCEPIECE_MODEL_H_
