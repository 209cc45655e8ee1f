#include <optional>
#include <string>
#include <vector>

#include "cli/json_printer.h"
#include "cli/output.h"
#include "cli/review.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::cli {
namespace {

void PrintPaths(std::string_view key, const std::vector<std::string>& paths,
                JsonPrinter& json) {
  json.OpenList(key);
  for (const std::string& path : paths) json.Append(PathText(path));
  json.Close();
}

Value::Map FileJson(const std::string& path, std::optional<uint64_t> size,
                    const FileDigests& digests) {
  Value::Map json;
  AddPath("path", path, json);
  if (size) json.emplace_back("size", *size);
  if (!digests.empty())
    json.emplace_back("digests", Value::Map(digests.begin(), digests.end()));
  return json;
}

}  // namespace

void PrintOtherFiles(const Report& report, JsonPrinter& json) {
  json.OpenList("other_files");
  for (const OtherFile& file : report.other_files)
    json.Append(FileJson(file.path, file.size, file.digests));
  json.Close();
}

void PrintRemotes(const Report& report, JsonPrinter& json) {
  if (report.remotes.empty()) return;
  json.OpenList("remotes");
  for (const RemoteReport& remote : report.remotes) {
    Value::Map item;
    AddPath("path", remote.path, item);
    if (!remote.revision.empty())
      item.emplace_back("revision", remote.revision);
    item.emplace_back("bytes_listed", remote.bytes_listed);
    item.emplace_back("bytes_fetched", remote.bytes_fetched);
    item.emplace_back("requests", remote.requests);
    json.Append(std::move(item));
  }
  json.Close();
}

void PrintReportJson(const Review& review, bool list_skipped) {
  const Report& report = review.report;
  JsonPrinter json;
  json.OpenObject();
  json.Put({{"schema", int64_t{1}},
            {"verdict", Name(report.verdict())},
            {"passed", review.exit_code() == kSuccess},
            {"version", kVersion},
            {"policy", review.PolicyInForce()}});
  json.OpenList("files");
  for (const FileReport& file : report.files) {
    json.OpenObject();
    json.Put(FileJson(file.path, file.size, file.digests));
    json.Put({{"format", file.format}, {"verdict", Name(file.verdict)}});
    json.Put("findings", FindingsJson(file));
    if (!file.parts.empty()) PrintPaths("parts", file.parts, json);
    json.Close();
  }
  json.Close();
  PrintOtherFiles(report, json);
  PrintRemotes(report, json);
  json.Put("skipped_count", uint64_t{report.skipped.size()});
  if (list_skipped) PrintPaths("skipped", report.skipped, json);
  json.Close();
}

}  // namespace tensorgate::cli
