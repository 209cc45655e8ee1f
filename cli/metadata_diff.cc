#include "cli/metadata_diff.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>
#include <variant>

#include "absl/functional/overload.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/line_diff.h"
#include "cli/terminal.h"
#include "cli/value_text.h"
#include "tensorgate/gguf.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

constexpr size_t kLabelColumns = 11;
constexpr size_t kShortValue = 60;

bool AreEqual(const Value& a, const Value& b) {
  const auto same_member = [](const auto& x, const auto& y) {
    return x.first == y.first && AreEqual(x.second, y.second);
  };
  return std::visit(
      absl::Overload{[](const Value::List& x, const Value::List& y) {
                       return x.omitted == y.omitted &&
                              std::ranges::equal(x.items, y.items, AreEqual);
                     },
                     [&](const Value::Map& x, const Value::Map& y) {
                       return std::ranges::equal(x, y, same_member);
                     },
                     [](double x, double y) {
                       return x == y || (std::isnan(x) && std::isnan(y));
                     },
                     [](int64_t x, uint64_t y) { return std::cmp_equal(x, y); },
                     [](uint64_t x, int64_t y) { return std::cmp_equal(x, y); },
                     []<typename X, typename Y>(const X& x, const Y& y) {
                       if constexpr (std::is_same_v<X, Y>) return x == y;
                       return false;
                     }},
      a.data, b.data);
}

// Converting to safetensors turns every value into text.
bool IsTextOf(const Value& text, const Value& value) {
  return text.get<std::string>() != nullptr &&
         value.get<std::string>() == nullptr &&
         *text.get<std::string>() == ToText(value);
}

// llama.cpp refuses the right number in the wrong type.
std::map<std::string_view, std::string> StoredTypes(const Model& model) {
  std::map<std::string_view, std::string> types;
  const absl::StatusOr<Gguf> gguf = Gguf::From(model);
  if (!gguf.ok()) return types;
  for (const GgufEntry& entry : gguf->metadata()) {
    const std::optional<GgufType> element = entry.value.element_type();
    types[entry.key] = absl::StrCat(Name(element.value_or(entry.value.type())),
                                    element ? "[]" : "");
  }
  return types;
}

std::string Short(const Value& value) {
  const auto* list = value.get<Value::List>();
  if (list != nullptr && list->items.size() + list->omitted > kShortValue / 4)
    return Count(list->items.size() + list->omitted, "item");
  return ValueText(value, kShortValue);
}

// Long lists start alike, so the first item that differs is shown.
std::string DescribeChange(const Value& a, const Value& b) {
  const auto* old = a.get<Value::List>();
  const auto* now = b.get<Value::List>();
  if (old == nullptr || now == nullptr)
    return absl::StrCat(Short(a), " -> ", Short(b));
  const auto [x, y] = std::ranges::mismatch(old->items, now->items, AreEqual);
  const auto item = [](auto place, const Value::List& list) {
    return place == list.items.end() ? "nothing" : Short(*place);
  };
  const uint64_t old_size = old->items.size() + old->omitted;
  const uint64_t new_size = now->items.size() + now->omitted;
  return absl::StrCat(old_size != new_size ? Count(old_size, "") + " -> " : "",
                      Count(new_size, "item"), ", the first change at ",
                      x - old->items.begin(), ": ", item(x, *old), " -> ",
                      item(y, *now));
}

bool IsLongText(const Value& value) {
  const auto* text = value.get<std::string>();
  return text != nullptr &&
         (text->size() > kShortValue || text->find('\n') != std::string::npos);
}

// The changes, each with the lines around it.
void PrintLines(std::span<const DiffLine> lines) {
  constexpr size_t kContext = 2;
  const Terminal& out = Terminal::Out();
  bool is_skipping = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    const size_t from = i - std::min(i, kContext);
    const auto near =
        lines.subspan(from, std::min(lines.size(), i + kContext + 1) - from);
    if (std::ranges::all_of(near, [](auto line) { return line.mark == ' '; })) {
      if (!std::exchange(is_skipping, true))
        out.PrintLine(out.Styled(Style::kDim, "    ..."));
      continue;
    }
    is_skipping = false;
    const auto [mark, text] = lines[i];
    const std::string shown = absl::StrCat(
        "  ", std::string(1, mark), " ", Escape(absl::StripSuffix(text, "\n")));
    const Style change = mark == '-' ? Style::kRed : Style::kGreen;
    out.PrintWrapped(out.Styled(mark == ' ' ? Style::kDim : change, shown), 6);
  }
}

}  // namespace

MetadataDiff::MetadataDiff(const Model& a, const Model& b)
    : a_(a.metadata()), b_(b.metadata()) {
  // A checkpoint's keys 1 and "1" have one spelling.
  std::map<std::string_view, std::deque<const Value*>> unmatched;
  for (const auto& [key, value] : b_) unmatched[key].push_back(&value);
  auto types_a = StoredTypes(a);
  auto types_b = StoredTypes(b);
  const bool across_formats = a.format() != b.format();
  for (const auto& [key, value] : a_) {
    Change change{key, &value};
    if (std::deque<const Value*>& others = unmatched[key]; !others.empty()) {
      const Value& other = *(change.b = others.front());
      others.pop_front();
      if (!types_a[key].empty() && !types_b[key].empty() &&
          types_a[key] != types_b[key]) {
        change.types = absl::StrCat(types_a[key], " -> ", types_b[key]);
      } else if (AreEqual(value, other) ||
                 (across_formats &&
                  (IsTextOf(value, other) || IsTextOf(other, value)))) {
        is_complete_ &= !IsShortened(value) && !IsShortened(other);
        continue;
      }
    }
    changes_.push_back(std::move(change));
  }
  for (const auto& [key, value] : b_) {
    std::deque<const Value*>& left = unmatched[key];
    if (left.empty() || left.front() != &value) continue;
    left.pop_front();
    changes_.push_back({key, nullptr, &value});
  }
}

void MetadataDiff::PrintText() const {
  const Terminal& out = Terminal::Out();
  size_t steps_left = 16 << 20;
  for (const auto& [key, a, b, types] : changes_) {
    const auto print = [&](std::string_view label, std::string_view details) {
      out.PrintWrapped(
          absl::StrCat(PadRight(out.Styled(Style::kRed, label), kLabelColumns),
                       "key ", KeyText(key), ":", details.empty() ? "" : " ",
                       details),
          kLabelColumns);
    };
    if (a == nullptr || b == nullptr) {
      print(a == nullptr ? "only in B" : "only in A",
            Short(a == nullptr ? *b : *a));
    } else if (a->get<std::string>() != nullptr &&
               b->get<std::string>() != nullptr &&
               (IsLongText(*a) || IsLongText(*b) ||
                key.find("chat_template") != std::string_view::npos)) {
      print("differs", "");
      PrintLines(DiffLines(*a->get<std::string>(), *b->get<std::string>(),
                           steps_left));
    } else if (AreEqual(*a, *b)) {
      print("differs", absl::StrCat("type ", types, ", equal values"));
    } else {
      print("differs", absl::StrCat(types.empty() ? "" : "type " + types + ", ",
                                    DescribeChange(*a, *b)));
    }
  }
}

void MetadataDiff::PrintJson(JsonPrinter& json) const {
  json.OpenList("metadata");
  for (const Change& change : changes_) {
    json.OpenObject();
    json.Put("key", change.key);
    if (change.a != nullptr) json.Put("a", *change.a);
    if (change.b != nullptr) json.Put("b", *change.b);
    if (!change.types.empty()) json.Put("types", change.types);
    json.Close();
  }
  json.Close();
}

}  // namespace tensorgate::cli
