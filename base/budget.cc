#include "base/budget.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"

namespace tensorgate {
namespace {

constexpr LimitInfo kLimits[] = {
    {&Limits::max_memory_bytes, "max_memory_bytes", "--max-memory",
     "Memory for a model's metadata"},
    {&Limits::max_header_bytes, "max_header_bytes", "--max-header-size",
     "Size of a safetensors header or a shard index"},
    {&Limits::max_tensors, "max_tensors", "--max-tensors",
     "Tensors in a model"},
    {&Limits::max_rank, "max_rank", "--max-rank", "Dimensions of a tensor"},
    {&Limits::max_depth, "max_depth", "--max-depth",
     "Nesting of containers and graphs"},
    {&Limits::max_files, "max_files", "--max-files",
     "Shards and data files of a model"},
    {&Limits::max_expanded_bytes, "max_expanded_bytes", "--max-expansion",
     "Decoded bytes beyond 32 times the files' size"},
};

}  // namespace

std::span<const LimitInfo> AllLimits() { return kLimits; }

absl::Status OverLimit(const Limits& limits, LimitField field,
                       std::string_view what, Place place) {
  const LimitInfo& limit =
      *std::ranges::find(kLimits, field, &LimitInfo::field);
  return Fault(rules::kOverLimit,
               absl::StrCat(what, " exceeds the limit ", limit.name, " of ",
                            limits.*field, "; raise it with ", limit.flag),
               place);
}

void Budget::AddInput(uint64_t file_size) {
  input_ += file_size;
  if (reserve_ != nullptr) reserve_->AddInput(file_size);
}

absl::Status Budget::CheckExpansion(CheckedU64 decoded_bytes,
                                    std::string_view what) const {
  const uint64_t allowance =
      (input_ * kFreeExpansion + limits_.max_expanded_bytes).Saturated();
  if (decoded_bytes.AtMost(allowance)) return absl::OkStatus();
  return OverLimit(limits_, &Limits::max_expanded_bytes, what);
}

absl::Status Budget::ChargeExpansion(Expansion kind, CheckedU64 bytes,
                                     std::string_view what) {
  CheckedU64& expanded = expanded_[static_cast<size_t>(kind)];
  absl::Status allowed = CheckExpansion(expanded + bytes, what);
  if (allowed.ok()) expanded += bytes;
  return allowed;
}

Budget& Budget::reserve() {
  if (is_reserve_) return *this;
  if (reserve_ == nullptr) {
    reserve_ = std::make_unique<Budget>(limits_);
    reserve_->input_ = input_;
    reserve_->is_reserve_ = true;
  }
  return *reserve_;
}

}  // namespace tensorgate
