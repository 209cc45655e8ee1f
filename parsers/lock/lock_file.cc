// Reads and writes the lock:
//
//   {"schema": 1, "tensorgate": VERSION, "policy": {...},
//    "waivers": [{"path", "rule", "sha256", "reason"}, ...],
//    "files": [{"path", "size", "sha256", "verdict"}, ...]}
//
// An unknown key is an error, since it may be a misspelt or a later demand that
// we would otherwise pass over.
#include "parsers/lock/lock_file.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/admission.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "parsers/json/json_fields.h"
#include "parsers/json/json_tree.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr uint64_t kSchema = 1;
constexpr size_t kSha256Digits = 64;

// JSON cannot hold a name that is not UTF-8, so KEY_hex has its bytes.
void WritePath(std::string_view key, const std::string& path,
               Value::Map& json) {
  json.emplace_back(key, IsUtf8(path) ? path : Escape(path));
  if (!IsUtf8(path))
    json.emplace_back(absl::StrCat(key, "_hex"), absl::BytesToHexString(path));
}

std::string ReadPath(JsonFields& fields, std::string_view key,
                     std::string_view hex_key) {
  std::string path(fields.String(key));
  if (fields.Has(hex_key)) {
    std::string bytes;
    // A reviewer reads the text, so it must not say something else.
    if (!absl::HexStringToBytes(fields.Hex(hex_key), &bytes) ||
        Escape(bytes) != path)
      fields.Refuse(hex_key, "is another path");
    path = std::move(bytes);
  }
  if (path.empty()) fields.Refuse(key, "is empty");
  return path;
}

Value FileJson(const LockedFile& file) {
  Value::Map json;
  WritePath("path", file.path, json);
  if (!file.same_as.empty()) {
    WritePath("same_as", file.same_as, json);
    return json;
  }
  json.emplace_back("size", file.size);
  json.emplace_back("sha256", file.sha256);
  json.emplace_back("verdict", file.verdict);
  return json;
}

LockedFile ReadFile(const JsonNode& node, absl::Status& status) {
  JsonFields fields(node, "a file", status);
  LockedFile file{.path = ReadPath(fields, "path", "path_hex")};
  if (fields.Has("same_as")) {
    file.same_as = ReadPath(fields, "same_as", "same_as_hex");
  } else {
    file.size = fields.Unsigned("size");
    file.sha256 = fields.Hex("sha256", kSha256Digits);
    file.verdict = fields.String("verdict");
  }
  fields.ExpectNoOthers();
  return file;
}

Value WaiverJson(const Waiver& waiver) {
  Value::Map json;
  WritePath("path", waiver.path, json);
  json.emplace_back("rule", waiver.rule);
  json.emplace_back("sha256", waiver.sha256);
  json.emplace_back("reason", waiver.reason);
  return json;
}

Waiver ReadWaiver(const JsonNode& node, absl::Status& status) {
  JsonFields fields(node, "a waiver", status);
  Waiver waiver{.path = ReadPath(fields, "path", "path_hex"),
                .rule = std::string(fields.String("rule")),
                .reason = std::string(fields.String("reason")),
                .sha256 = std::string(fields.Hex("sha256", kSha256Digits))};
  if (absl::StripAsciiWhitespace(waiver.reason).empty())
    fields.Refuse("reason", "is empty");
  fields.ExpectNoOthers();
  return waiver;
}

Policy ReadPolicy(const JsonNode& node, absl::Status& status) {
  JsonFields fields(node, "the policy", status);
  Policy policy{.values = fields.Bool("values"),
                .strict = fields.Bool("strict")};
  OpenOptions& open = policy.open;
  open.profiles = fields.Bool("profiles");
  open.allow_hard_links = fields.Bool("allow_hard_links");
  open.ignore_trailing_bytes = fields.Bool("ignore_trailing_bytes");
  for (const std::string_view name : fields.Strings("allow_globals"))
    open.allow_globals.emplace_back(name);
  JsonFields limits(fields.Member("limits", JsonNode::Kind::kObject),
                    "the table of limits", status);
  for (const LimitInfo& limit : AllLimits()) {
    // A lock may be older than a limit.
    if (limits.Has(limit.name))
      open.limits.*limit.field = limits.Unsigned(limit.name);
  }
  limits.ExpectNoOthers();
  fields.ExpectNoOthers();
  return policy;
}

absl::StatusOr<LockFile> ReadLock(ByteSpan json, Budget& budget) {
  Arena arena;
  const ByteSpan text = AsBytes(WithoutByteOrderMark(AsText(json)));
  ASSIGN_OR_RETURN(
      const JsonNode root,
      ParseJsonTree(Cursor(text, json.size() - text.size()), arena, budget));
  absl::Status status;
  JsonFields fields(root, "the lock", status);
  if (fields.Unsigned("schema") != kSchema)
    fields.Refuse("schema", "this release does not know; it reads schema 1");
  LockFile lock{.version = std::string(fields.String("tensorgate")),
                .policy = ReadPolicy(
                    fields.Member("policy", JsonNode::Kind::kObject), status)};
  for (const JsonNode& node : fields.Array("waivers")) {
    RETURN_IF_ERROR(status);
    lock.waivers.push_back(ReadWaiver(node, status));
  }
  for (const JsonNode& node : fields.Array("files")) {
    RETURN_IF_ERROR(status);
    lock.files.push_back(ReadFile(node, status));
  }
  std::ranges::sort(lock.waivers);
  std::ranges::sort(lock.files, {}, &LockedFile::path);
  const auto twice =
      std::ranges::adjacent_find(lock.files, {}, &LockedFile::path);
  if (twice != lock.files.end())
    fields.Refuse("files",
                  absl::StrCat("lists ", Quote(twice->path), " twice"));
  fields.ExpectNoOthers();
  RETURN_IF_ERROR(status);
  return lock;
}

}  // namespace

Value::Map PolicyJson(const Policy& policy) {
  const OpenOptions& open = policy.open;
  const std::set<std::string> globals(open.allow_globals.begin(),
                                      open.allow_globals.end());
  Value::Map limits;
  for (const LimitInfo& limit : AllLimits())
    limits.emplace_back(limit.name, open.limits.*limit.field);
  return {{"strict", policy.strict},
          {"values", policy.values},
          {"profiles", open.profiles},
          {"allow_globals", Value::List{{globals.begin(), globals.end()}}},
          {"allow_hard_links", open.allow_hard_links},
          {"ignore_trailing_bytes", open.ignore_trailing_bytes},
          {"limits", std::move(limits)}};
}

absl::StatusOr<LockFile> ParseLockFile(ByteSpan json, Budget& budget) {
  absl::StatusOr<LockFile> lock = ReadLock(json, budget);
  if (lock.ok()) return lock;
  const Finding cause = ToFinding(lock.status());
  return Fault(rules::kLockSyntax, cause.message, {cause.offset});
}

std::string LockFileText(const LockFile& lock) {
  Value::List waivers{};
  for (const Waiver& waiver : lock.waivers)
    waivers.items.push_back(WaiverJson(waiver));
  Value::List files{};
  for (const LockedFile& file : lock.files)
    files.items.push_back(FileJson(file));
  Value::Map json = {{"schema", kSchema},
                     {"tensorgate", lock.version},
                     {"policy", PolicyJson(lock.policy)}};
  json.emplace_back("waivers", std::move(waivers));
  json.emplace_back("files", std::move(files));
  return ToJson(std::move(json), /*indent=*/2) + "\n";
}

}  // namespace tensorgate
