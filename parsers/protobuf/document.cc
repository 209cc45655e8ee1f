#include "parsers/protobuf/document.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "base/huge_pages.h"
#include "base/status_macros.h"
#include "base/work.h"

namespace tensorgate::protobuf {
namespace {

// One takes no longer to get than the small pages of the largest block. But it
// is charged in full and may stay nearly empty, so only the first sixteenth of
// the memory and of the work is spent in this way.
bool CanSpareHugePage(const Budget& budget) {
  const WorkTotals work = CurrentWork();
  return budget.used() + kHugePageBytes <= budget.unspent() / 16 &&
         work.spent + kHugePageBytes <= work.allowed / 16;
}

}  // namespace

uint64_t Field::CountOf(uint32_t number) const {
  uint64_t count = 0;  // At most the file's size.
  for (const Field& field : All(number))
    count += field.spec->is(kPayload) ? field.value : 1;
  return count;
}

void Document::FreeBlock::operator()(Field* block) const {
  static_assert(std::is_trivially_destructible_v<Field>);
  LargeAllocator<Field>().deallocate(block, count);
}

absl::Status Document::AddBlock(Budget& budget) {
  constexpr size_t kSmallestBlock = 16;
  constexpr size_t kLargestBlock = 1024;
  const size_t last = blocks_.empty() ? 0 : blocks_.back().get_deleter().count;
  size_t count = std::clamp(2 * last, kSmallestBlock, kLargestBlock);
  if (count == kLargestBlock && may_be_large_ && CanSpareHugePage(budget))
    count = kHugePageBytes / sizeof(Field);
  RETURN_IF_ERROR(budget.Charge(count * sizeof(Field), "memory for the graph"));
  std::unique_ptr<Field, FreeBlock> block(
      LargeAllocator<Field>().allocate(count), {count});
  next_ = blocks_.emplace_back(std::move(block)).get();
  stop_ = next_ + count;
  return absl::OkStatus();
}

Field* Document::Last(Field& message, const FieldSpec& spec) {
  Field* first = *Position(message, spec.number);
  return first != nullptr && first->spec == &spec ? first->last_ : nullptr;
}

absl::Status Document::AddCopy(Field& message, const Field& field,
                               Budget& budget) {
  ASSIGN_OR_RETURN(Field * added, Add(message, *field.spec, budget));
  Field copy = field;
  copy.next_ = added->next_;
  copy.last_ = added->last_;
  *added = copy;
  return absl::OkStatus();
}

}  // namespace tensorgate::protobuf
