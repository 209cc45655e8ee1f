// The check of each family. A fault is `object-state` or `unchecked-state`, and
// its message completes "the object has".
#ifndef TENSORGATE_VALIDATORS_PICKLE_STATES_CHECKS_H_
#define TENSORGATE_VALIDATORS_PICKLE_STATES_CHECKS_H_

#include "absl/status/status.h"
#include "validators/pickle/states/state_reader.h"

namespace tensorgate::pickle {

// In random_state.cc.
absl::Status CheckRandomState(StateReader& reader, Ref generator);

// In matrices.cc.
absl::Status CheckCompressedMatrix(StateReader& reader, Ref matrix,
                                   Family family);
absl::Status CheckCoordinateMatrix(StateReader& reader, Ref matrix);
absl::Status CheckDiagonalMatrix(StateReader& reader, Ref matrix);

// In trees.cc.
absl::Status CheckTree(StateReader& reader, Ref tree);
absl::Status CheckTreeModel(StateReader& reader, Ref model);
absl::Status CheckBoosting(StateReader& reader, Ref model);
absl::Status CheckHistogramBoosting(StateReader& reader, Ref model);

// In vocabulary.cc.
absl::Status CheckVocabulary(StateReader& reader, Ref vectorizer);

// In points.cc.
absl::Status CheckBinaryTree(StateReader& reader, Ref tree);
absl::Status CheckNeighbors(StateReader& reader, Ref model);
absl::Status CheckSupportVectors(StateReader& reader, Ref model);
absl::Status CheckCenters(StateReader& reader, Ref model);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_STATES_CHECKS_H_
