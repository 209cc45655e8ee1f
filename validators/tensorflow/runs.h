// What a meta graph tells its loaders to run, and what they feed it.
#ifndef TENSORGATE_VALIDATORS_TENSORFLOW_RUNS_H_
#define TENSORGATE_VALIDATORS_TENSORFLOW_RUNS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/scan_context.h"
#include "validators/tensorflow/graph.h"

namespace tensorgate::tensorflow {

// A file that a loader looks for in assets/, and whose path it feeds to a node.
struct Asset {
  std::string filename;
  // Empty if no loader feeds it.
  std::string tensor;
};

// The runs that can need a node, to be combined.
inline constexpr uint8_t kSaveRun = 1;
inline constexpr uint8_t kRestoreRun = 2;
inline constexpr uint8_t kInitRun = 4;
// A signature, a training step, or anything else that the meta graph names.
inline constexpr uint8_t kOtherRun = 8;
// Not named by the meta graph, but a user may fetch it as a result.
inline constexpr uint8_t kFetchedRun = 16;
// Of a saver in the collection that has a filename of its own.
inline constexpr uint8_t kSpareRun = 32;
// Like kFetchedRun, but only of results that are not constant.
inline constexpr uint8_t kValueRun = 64;

// What a node is given in place of its own value.
enum class Feed : uint8_t {
  kNone,
  kSaverFilename,
  kAssetPath,
  // An input of a signature, or two of the above.
  kAnything,
};

struct Runs {
  // One item for each node of the graph's own body.
  std::vector<uint8_t> needed_by;
  std::vector<Feed> feeds;
  // The nodes whose value a saver takes for the path that it has written.
  std::vector<size_t> saved_paths;
  // Whether it has a collection that tf.saved_model.save() does not write.
  // Python makes variables and savers from several, in more ways than one.
  bool has_other_collections = false;
};

// Reports the maps that two loaders would read differently.
void ValidateMaps(const Field& meta_graph, Findings& findings);

// From the meta graph's own list, and from the collection of TensorFlow 1.
absl::StatusOr<std::vector<Asset>> ListAssets(const Field& meta_graph,
                                              Budget& budget);

absl::StatusOr<Runs> FindRuns(const Field& meta_graph, const Body& body,
                              const std::vector<Asset>& assets, Budget& budget);

// Adds `run` to the nodes at `roots`, and to all that they depend on.
void MarkNeeded(const Body& body, std::vector<size_t> roots, uint8_t run,
                Runs& runs);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_VALIDATORS_TENSORFLOW_RUNS_H_
