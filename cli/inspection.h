// What `inspect` shows of one model, and the forms that it is shown in.
#ifndef TENSORGATE_CLI_INSPECTION_H_
#define TENSORGATE_CLI_INSPECTION_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "tensorgate/model.h"

namespace tensorgate::cli {

struct Inspection {
  const Model& model;
  // The model's, with the findings of the other files if a folder was named.
  const FileReport& report;
  // Those that --match lets through.
  std::span<const Tensor> tensors;
  Value::Map metadata;
  bool full = false;
};

// Each form is in the file inspect_FORM.cc.

// Fits the terminal. It prints the findings too, on standard error.
void PrintOverview(const Inspection& inspection, std::string_view shown_path,
                   bool is_one_of_several);
// A line for each key and each tensor.
void PrintListing(const Inspection& inspection);
// These two leave their last line open.
void PrintModelJson(Inspection inspection);
void PrintFailureJson(const FileReport& report, const absl::Status& failure);

// Prints the value of one key, or of a dotted path into one.
absl::Status PrintValue(const Model& model, const std::string& key,
                        bool as_json);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_INSPECTION_H_
