#include "base/budget.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/memory_lease.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "base/work.h"

namespace tensorgate {
namespace {

constexpr LimitInfo kLimits[] = {
    {&Limits::max_memory_bytes, "max_memory_bytes", "--max-memory",
     "Memory for everything but tensor payloads"},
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
    {&Limits::max_work_bytes, "max_work_bytes", "--max-work",
     "Work beyond 128 times the files' size"},
    {&Limits::max_name_bytes, "max_name_bytes", "--max-name-size",
     "Size of a tensor's name"},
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

absl::Status Budget::ChargeAndPost(uint64_t size, std::string_view what) {
  if (size > unspent() || used_ + size == UINT64_MAX)
    return OverLimit(limits_, &Limits::max_memory_bytes, what);
  RETURN_IF_ERROR(ChargeWork(
      (CheckedU64(size) + (kStepBytes - until_posted_)).Saturated()));
  until_posted_ = kStepBytes;
  used_ += size;
  if (used_ > leased_) TakeMemory(used_ - leased_);
  leased_ = std::max(leased_, used_);
  return absl::OkStatus();
}

void Budget::AddInput(uint64_t file_size, uint64_t hole_bytes) {
  input_ += file_size;
  input_without_holes_ += file_size - hole_bytes;
  EarnWork((CheckedU64(file_size - hole_bytes) * kFreeWork).Saturated());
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
  RETURN_IF_ERROR(CheckExpansion(expanded + bytes, what));
  if (kind == Expansion::kUnpacking) {
    const uint64_t most =
        (input_without_holes_ * kFreeExpansion + limits_.max_expanded_bytes)
            .Saturated();
    const uint64_t earning = std::min(
        bytes.Saturated(), most - std::min(most, expanded.Saturated()));
    EarnWork((CheckedU64(earning) * kWorkPerDecodedByte).Saturated());
  }
  expanded += bytes;
  return absl::OkStatus();
}

Budget& Budget::reserve() {
  if (is_reserve_) return *this;
  if (reserve_ == nullptr) reserve_ = std::make_unique<Budget>(limits_);
  Budget& reserve = *reserve_;
  reserve.is_reserve_ = true;
  reserve.input_ = input_;
  reserve.input_without_holes_ = input_without_holes_;
  // What earlier readings left charged has been freed.
  const uint64_t room = std::max(unspent(), limits_.max_memory_bytes / 8);
  reserve.ceiling_ =
      reserve.used_ + std::min(room, limits_.max_memory_bytes - reserve.used_);
  return reserve;
}

}  // namespace tensorgate
