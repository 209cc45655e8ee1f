#include "c/options.h"

#include <string>
#include <vector>

#include "c/boundary.h"
#include "tensorgate/text.h"

namespace tensorgate::c {
namespace {

std::vector<std::string> Strings(const char* const* list) {
  std::vector<std::string> strings;
  for (; list != nullptr && *list != nullptr; ++list)
    strings.emplace_back(*list);
  return strings;
}

Limits LimitsOf(const tensorgate_open_options& options) {
  const Limits given = {.max_memory_bytes = options.max_memory_bytes,
                        .max_header_bytes = options.max_header_bytes,
                        .max_tensors = options.max_tensors,
                        .max_rank = options.max_rank,
                        .max_depth = options.max_depth,
                        .max_files = options.max_files,
                        .max_expanded_bytes = options.max_expanded_bytes,
                        .max_work_bytes = options.max_work_bytes,
                        .max_name_bytes = options.max_name_bytes};
  Limits limits;
  for (const LimitInfo& limit : AllLimits()) {
    if (given.*limit.field != 0) limits.*limit.field = given.*limit.field;
  }
  return limits;
}

}  // namespace

absl::Status Translate(const tensorgate_open_options* given, OpenOptions& out) {
  tensorgate_open_options options;
  TENSORGATE_TRY(CopyIn(given, options));
  out = {.limits = LimitsOf(options),
         .roots = Strings(options.roots),
         .allow_hard_links = options.allow_hard_links != 0,
         .allow_globals = Strings(options.allow_globals),
         .ignore_trailing_bytes = options.ignore_trailing_bytes != 0,
         .threads = options.threads,
         .profiles = options.no_profiles == 0};
  if (options.key != nullptr) out.key = options.key;
  return absl::OkStatus();
}

absl::Status Translate(const tensorgate_check_options* given,
                       CheckOptions& out) {
  tensorgate_check_options options;
  TENSORGATE_TRY(CopyIn(given, options));
  out = {.quick = options.quick != 0,
         .values = options.values != 0,
         .include = Strings(options.include),
         .exclude = Strings(options.exclude)};
  if (options.sha256 != nullptr) {
    out.sha256 = options.sha256;
    if (out.sha256.empty())
      return absl::InvalidArgumentError("`sha256` is empty");
  }
  if (options.progress != nullptr) {
    out.progress = [options](uint64_t done, uint64_t total) {
      return options.progress(options.progress_context, done, total) == 0;
    };
  }
  return Translate(options.open, out.open);
}

absl::Status Translate(const tensorgate_convert_options* given,
                       ConvertOptions& out) {
  tensorgate_convert_options options;
  TENSORGATE_TRY(CopyIn(given, options));
  if (options.reserved != 0)
    return absl::InvalidArgumentError("`reserved` must be zero");
  out = {.to = options.to != nullptr ? options.to : "",
         .skip_unreadable = options.skip_unreadable != 0,
         .write = {.sync = options.no_sync == 0,
                   .overwrite = options.no_overwrite == 0},
         .replace_unrelated_data = false};
  if (options.max_shard_size != 0)
    out.max_shard_size_bytes = options.max_shard_size;
  if (options.progress != nullptr) {
    out.progress = [options](const Progress& at) {
      return options.progress(options.progress_context, at.bytes_written,
                              at.bytes_total) == 0;
    };
  }
  return Translate(options.dtype, out.dtype);
}

absl::Status Translate(const char* dtype, std::optional<DType>& out) {
  if (dtype == nullptr) return absl::OkStatus();
  out = ParseDType(dtype);
  if (out) return absl::OkStatus();
  return absl::InvalidArgumentError(Quote(dtype) +
                                    " is not a type such as F32, F16 or BF16");
}

}  // namespace tensorgate::c
