#include "tensorgate/text.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace tensorgate {

std::string HumanBytes(uint64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " B");
  std::string_view units = "KMGTPE";
  double amount = static_cast<double>(bytes) / 1024;
  while (amount >= 1023.95) {
    amount /= 1024;
    units.remove_prefix(1);
  }
  char text[16];
  absl::SNPrintF(text, sizeof text, "%.1f %ciB", amount, units.front());
  return text;
}

std::string Count(uint64_t count, std::string_view noun) {
  std::string text = absl::StrCat(count);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  if (!noun.empty()) absl::StrAppend(&text, " ", noun, count == 1 ? "" : "s");
  return text;
}

std::string ShapeText(std::span<const uint64_t> shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ", "), "]");
}

}  // namespace tensorgate
