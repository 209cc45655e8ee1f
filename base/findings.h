#ifndef TENSORGATE_BASE_FINDINGS_H_
#define TENSORGATE_BASE_FINDINGS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/fault.h"
#include "tensorgate/report.h"

namespace tensorgate {

// Collects what validators find about one model. Equal findings are merged, and
// past kMaxPerRule different ones a rule's further findings are only counted,
// so a hostile file can neither fill memory nor crowd another rule out. Past
// kMaxTextBytes in all, that begins with a rule's second finding.
class Findings {
 public:
  static constexpr size_t kMaxPerRule = 50;
  static constexpr size_t kMaxTextBytes = 64 << 10;
  // For all of a model's findings together.
  static constexpr size_t kMaxGlobals = 1000;

  void Add(const Rule& rule, std::string_view message, Place place = {});
  // Ignores success.
  void Add(const absl::Status& status);
  void Add(Finding finding);

  // Reports `rule` as a warning from now on.
  void LowerToWarning(const Rule& rule) { lowered_.push_back(&rule); }

  // Attributes the findings that follow to a sibling file, or with an empty
  // name to the model's own. Returns the previous name.
  std::string SetFile(std::string name);

  const std::vector<Finding>& list() const { return list_; }
  // How many were added, repeats included.
  uint64_t total() const { return total_; }
  uint64_t total_errors() const { return total_errors_; }
  Verdict verdict() const;
  bool Has(const Rule& rule) const;
  // The worst finding that forbids reading the model; null if none does.
  const Finding* refusal() const;

 private:
  void AddGlobals(std::vector<std::string> names, Finding& finding);

  std::vector<Finding> list_;
  std::vector<const Rule*> lowered_;
  std::string file_;
  uint64_t total_ = 0;
  uint64_t total_errors_ = 0;
  uint64_t text_bytes_ = 0;
  size_t globals_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_FINDINGS_H_
