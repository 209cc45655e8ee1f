#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "cli/inputs.h"
#include "cli/json_printer.h"
#include "cli/output.h"
#include "cli/review.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::cli {
namespace {

using Map = Value::Map;

Value ListOf(Value item) {
  Value::List list{};
  list.items.push_back(std::move(item));
  return list;
}

Value Object(std::string_view key, Value value) {
  Map map;
  map.emplace_back(key, std::move(value));
  return map;
}

// A relative path stays relative, which code hosts resolve against the
// repository.
Value Uri(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  if (IsUrl(path)) {
    // The scheme and the host stay as they are.
    uri = path.substr(0, path.find('/', path.find("//") + 2));
    path.remove_prefix(uri.size());
  }
  for (const char c : absl::StripPrefix(path, "./")) {
    if (absl::ascii_isalnum(c) || absl::StrContains("/-._~", c)) {
      uri += c;
    } else {
      absl::StrAppendFormat(&uri, "%%%02X", static_cast<uint8_t>(c));
    }
  }
  return Object("uri", std::move(uri));
}

// Viewers would show `[text](target)` in a tensor's name as a link, and take
// `{0}` for a placeholder unless the braces are doubled (SARIF 2.1.0, 3.11.5).
Value Message(std::string_view text) {
  return Object("text", absl::StrReplaceAll(
                            text, {{"](", "] ("}, {"{", "{{"}, {"}", "}}"}}));
}

Value Descriptor(const Rule& rule) {
  const std::string_view text = rule.explanation;
  const std::string_view sentence =
      text.substr(0, std::min(text.find(". "), text.size()) + 1);
  return Map{{"id", rule.id},
             {"shortDescription", Message(sentence)},
             {"fullDescription", Message(text)},
             {"help", Message(text)},
             {"defaultConfiguration", Object("level", Name(rule.severity))},
             {"properties", Object("verdict", Name(rule.verdict))}};
}

Value Location(const FileReport& file, const Finding& finding) {
  const std::string path =
      finding.file.empty()
          ? file.path
          : file.path.substr(0, file.path.rfind('/') + 1) + finding.file;
  Map physical = {{"artifactLocation", Uri(path)}};
  if (finding.offset)
    physical.emplace_back(
        "region",
        Object("byteOffset", std::min<uint64_t>(*finding.offset, INT64_MAX)));
  Map location = {{"physicalLocation", std::move(physical)}};
  if (finding.tensor)
    location.emplace_back(
        "logicalLocations",
        ListOf(Map{{"name", *finding.tensor}, {"kind", "tensor"}}));
  return location;
}

Value Result(const FileReport& file, const Finding& finding,
             uint64_t rule_index) {
  Map result = {{"ruleId", finding.rule->id},
                {"ruleIndex", rule_index},
                {"level", Name(finding.severity)},
                {"message", Message(Describe(finding))},
                {"locations", ListOf(Location(file, finding))},
                {"occurrenceCount", finding.count}};
  if (!finding.globals.empty())
    result.emplace_back("properties", Object("globals", GlobalsJson(finding)));
  if (!finding.waiver.empty())
    result.emplace_back(
        "suppressions",
        ListOf(Map{{"kind", "external"}, {"justification", finding.waiver}}));
  return result;
}

// SARIF spells hashes as IANA does.
Value Hashes(const FileDigests& digests) {
  Map hashes;
  for (const auto& [name, digest] : digests)
    hashes.emplace_back(absl::StrReplaceAll(name, {{"sha", "sha-"}}), digest);
  return hashes;
}

Value Artifact(const FileReport& file) {
  Map artifact = {{"location", Uri(file.path)}};
  if (file.size) artifact.emplace_back("length", *file.size);
  if (!file.digests.empty())
    artifact.emplace_back("hashes", Hashes(file.digests));
  artifact.emplace_back("properties", Map{{"format", file.format},
                                          {"verdict", Name(file.verdict)}});
  return artifact;
}

Value Invocation(const Report& report, int exit_code) {
  Map invocation = {{"executionSuccessful", !report.files.empty()},
                    {"exitCode", int64_t{exit_code}}};
  if (report.files.empty()) {
    invocation.emplace_back(
        "toolExecutionNotifications",
        ListOf(Map{{"level", "error"},
                   {"message",
                    Message("No model was found, so nothing was checked.")}}));
  }
  return invocation;
}

// In the order of their first findings.
std::vector<const Rule*> RulesOf(const Report& report) {
  std::vector<const Rule*> used;
  for (const FileReport& file : report.files) {
    for (const Finding& finding : file.findings) {
      if (std::ranges::count(used, finding.rule) == 0)
        used.push_back(finding.rule);
    }
  }
  return used;
}

Value Tool(const std::vector<const Rule*>& used) {
  Value::List rules{};
  for (const Rule* rule : used) rules.items.push_back(Descriptor(*rule));
  return Object("driver", Map{{"name", "tensorgate"},
                              {"version", kVersion},
                              {"rules", std::move(rules)}});
}

}  // namespace

void PrintSarif(const Review& review) {
  const Report& report = review.report;
  const std::vector<const Rule*> used = RulesOf(report);
  JsonPrinter json;
  json.OpenObject();
  json.Put("$schema",
           "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
           "schemas/sarif-schema-2.1.0.json");
  json.Put("version", "2.1.0");
  json.OpenList("runs");
  json.OpenObject();
  json.Put("tool", Tool(used));
  json.Put("invocations", ListOf(Invocation(report, review.exit_code())));
  json.OpenObject("properties");
  json.Put("policy", review.PolicyInForce());
  PrintOtherFiles(report, json);
  PrintRemotes(report, json);
  json.Close();
  json.OpenList("artifacts");
  for (const FileReport& file : report.files) json.Append(Artifact(file));
  json.Close();
  json.OpenList("results");
  for (const FileReport& file : report.files) {
    for (const Finding& finding : file.findings)
      json.Append(Result(file, finding,
                         std::ranges::find(used, finding.rule) - used.begin()));
  }
  json.Close();
  json.Close();
  json.Close();
  json.Close();
}

}  // namespace tensorgate::cli
