#ifndef TENSORGATE_PARSERS_PICKLE_READER_H_
#define TENSORGATE_PARSERS_PICKLE_READER_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/record_reader.h"
#include "base/source.h"
#include "parsers/pickle/graph.h"
#include "parsers/pickle/joblib.h"

namespace tensorgate::pickle {

class Machine;

// Reads pickles, and the raw records between them, from a range that may hold
// any bytes. Values point into `arena` and `source`, which must outlive them.
class Reader {
 public:
  Reader(const Source& source, uint64_t begin, uint64_t end, Graph& graph,
         Arena& arena, Budget& budget)
      : source_(source),
        graph_(graph),
        arena_(arena),
        budget_(budget),
        records_(source, begin, end, budget, &arena) {}

  // Passes over long strings unread, for bytes that are probably no pickle.
  void set_skim(bool skim) { skim_ = skim; }

  void set_joblib(JoblibArrays joblib) { joblib_ = joblib; }

  // Adds the next pickle to the graph and returns its value. After a failure
  // the graph has all that came before it.
  absl::StatusOr<Ref> Next();

  // Whether the last pickle reached its STOP, as one with a flaw may.
  bool stopped() const { return stopped_; }
  // Whether the range ended before it did.
  bool ran_out() const { return ran_out_; }
  // Where the last pickle's first array of joblib starts, if it has any.
  std::optional<uint64_t> first_array() const { return first_array_; }
  // Set once a pickle's frames would let unpicklers read different opcodes.
  const absl::Status& ambiguity() const { return ambiguity_; }

  RecordReader& records() { return records_; }

 private:
  // Runs one pickle, and returns its flaw if that is its only fault.
  absl::Status Run(JoblibArrays joblib);
  absl::Status ReadArray(Machine& machine, absl::Status& flaw);
  absl::Status SkipRestOfLine();

  const Source& source_;
  Graph& graph_;
  Arena& arena_;
  Budget& budget_;
  RecordReader records_;
  bool skim_ = false;
  JoblibArrays joblib_ = JoblibArrays::kRefuse;
  std::optional<uint64_t> first_array_;
  bool stopped_ = false;
  bool ran_out_ = false;
  absl::Status ambiguity_;
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_READER_H_
