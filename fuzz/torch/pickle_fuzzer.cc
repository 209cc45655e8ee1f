// Oracle: an `ok` pickle imports and calls only what is listed; where the
// windows fall changes nothing; and cutting a pickle short hides no earlier
// import.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/rules/common.h"
#include "fuzz/oracle.h"
#include "fuzz/torch/stretch.h"
#include "objects/scanner.h"

namespace tensorgate::fuzz {
namespace {

struct Outcome {
  std::vector<std::string> imports;
  std::vector<const Rule*> rules;
  size_t calls = 0;
  size_t items = 0;
  bool over_limit = false;

  bool operator==(const Outcome&) const = default;
};

Outcome Scan(std::string_view bytes) {
  const MemorySource source(AsBytes(bytes));
  Budget budget(kLimits);
  Findings findings;
  pickle::Pickles pickles;
  const OpenOptions options;
  pickle::Scanner scanner(pickles, options, budget, findings);
  pickle::Reader reader = scanner.Open(source, 0, source.size());
  const absl::Status status = scanner.Read(reader, {}).status();
  CheckNotInternal(status);
  findings.Add(status);

  const pickle::Graph& graph = pickles.graph;
  const bool is_ok = findings.verdict() == Verdict::kOk;
  Outcome outcome{.calls = graph.calls.size(),
                  .items = graph.pool.size(),
                  .over_limit = findings.Has(rules::kOverLimit)};
  for (const pickle::Global& global : graph.globals) {
    outcome.imports.push_back(pickle::SpelledName(global));
    FUZZ_CHECK(pickle::FindSymbol(global.module, global.name).role !=
                   pickle::Role::kUnlisted ||
               !is_ok);
  }
  for (const pickle::Call& call : graph.calls) {
    const pickle::Symbol& callee = pickles.meanings.SymbolOf(call.callee);
    FUZZ_CHECK(!is_ok || callee.reduce != nullptr ||
               callee.new_object != nullptr);
  }
  for (const Finding& finding : findings.list())
    outcome.rules.push_back(finding.rule);
  return outcome;
}

void Run(std::string_view bytes) {
  const Outcome whole = Scan(bytes);
  // PROTO changes nothing but the place of what follows.
  std::string shifted;
  for (size_t i = 0; i <= bytes.size() % 255; ++i) shifted += "\x80\x02";
  const Outcome again = Scan(shifted.append(bytes));
  const Outcome half = Scan(bytes.substr(0, bytes.size() / 2));
  if (whole.over_limit || again.over_limit) return;
  FUZZ_CHECK(whole == again);
  FUZZ_CHECK(std::ranges::mismatch(half.imports, whole.imports).in1 ==
             half.imports.end());
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::Run(tensorgate::fuzz::Stretched({data, size}));
  return 0;
}
