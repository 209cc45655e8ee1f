#ifndef TENSORGATE_VALIDATORS_GGUF_REPORT_KEY_H_
#define TENSORGATE_VALIDATORS_GGUF_REPORT_KEY_H_

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/findings.h"
#include "tensorgate/gguf.h"
#include "tensorgate/text.h"

namespace tensorgate {

// `predicate` continues a sentence whose subject is the key.
inline void ReportKey(const Rule& rule, const GgufEntry& entry,
                      std::string_view predicate, Findings& findings) {
  findings.Add(rule, absl::StrCat("key ", Quote(entry.key), " ", predicate),
               {entry.declared_at});
}

inline void ReportKeyType(const Rule& rule, const GgufEntry& entry,
                          std::string_view expected, Findings& findings) {
  const auto element = entry.value.element_type();
  ReportKey(rule, entry,
            absl::StrCat("has type ", element ? "array of " : "",
                         Name(element.value_or(entry.value.type())),
                         "; expected ", expected),
            findings);
}

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_GGUF_REPORT_KEY_H_
