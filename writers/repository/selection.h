// Decides what becomes of each file of a repository.
#ifndef TENSORGATE_WRITERS_REPOSITORY_SELECTION_H_
#define TENSORGATE_WRITERS_REPOSITORY_SELECTION_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "writers/repository/file_names.h"
#include "writers/repository/survey.h"

namespace tensorgate::repository {

struct Weights {
  std::string path;
  WeightsName name;
};

// Every file of the survey is in one of these, or is a part of one that is.
struct Selection {
  std::vector<std::string> copies;
  // By the file that they would become. The first that can be read is written.
  std::map<std::string, std::vector<Weights>> weights;
  std::map<std::string, absl::Status> left_out;
};

Selection Select(const Survey& survey);

// Why weights cannot be used, going by their check. An `unsafe` pickle can,
// since nothing of it is run or copied.
absl::Status CheckUsable(const SourceFile& weights, bool skip_unreadable);

// Whether a report gives this format to a file that is neither model nor code.
bool IsNoModel(std::string_view format);

// A reason for leaving out a file that has no fault.
absl::Status NotWanted(std::string_view why);

}  // namespace tensorgate::repository

#endif  // TENSORGATE_WRITERS_REPOSITORY_SELECTION_H_
