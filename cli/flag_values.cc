#include "cli/flag_values.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tensorgate/text.h"

namespace tensorgate::cli {
namespace {

absl::StatusOr<std::string> ReadWhole(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  for (char c = 0; file.get(c);) {
    if (contents.size() == Limits().max_header_bytes)
      return absl::ResourceExhaustedError("the file is too large");
    contents += c;
  }
  if (!file.eof()) return absl::NotFoundError("cannot read this file");
  return contents;
}

absl::Status AddGlobal(uint64_t number, std::string_view line,
                       std::vector<std::string>& globals) {
  const std::string_view name =
      absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
  if (name.empty()) return absl::OkStatus();
  const auto is_foreign = [](char c) {
    return c == ' ' || absl::ascii_iscntrl(c);
  };
  const std::string problem =
      std::ranges::any_of(name, is_foreign)
          ? absl::StrCat("expected MODULE.NAME, found ", Quote(name))
          : ProblemWithGlobal(name);
  if (!problem.empty())
    return absl::InvalidArgumentError(
        absl::StrCat("line ", number, ": ", problem));
  globals.emplace_back(name);
  return absl::OkStatus();
}

}  // namespace

std::optional<uint64_t> ParseSize(std::string_view text) {
  const size_t digits =
      std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(text.substr(digits)));
  if (uint64_t plain = 0; unit.empty() || unit == "b") {
    return absl::SimpleAtoi(text.substr(0, digits), &plain)
               ? std::optional(plain)
               : std::nullopt;
  }
  const size_t power = std::string_view("kmgt").find(unit[0]) + 1;
  const std::string_view rest = std::string_view(unit).substr(1);
  double amount = 0;
  if (power == 0 || (!rest.empty() && rest != "b" && rest != "ib") ||
      !absl::SimpleAtod(text.substr(0, digits), &amount))
    return std::nullopt;
  amount = std::round(amount * std::pow(rest == "ib" ? 1024 : 1000, power));
  return amount < 0x1p64 ? std::optional(static_cast<uint64_t>(amount))
                         : std::nullopt;
}

std::string ProblemWithGlobal(std::string_view name) {
  if (name.find_first_of("*?[") != std::string_view::npos) {
    return absl::StrCat(Quote(name),
                        " has a wildcard; only exact names can be admitted");
  }
  if (name.find('.') == std::string_view::npos || name.ends_with('.'))
    return absl::StrCat("expected MODULE.NAME, found ", Quote(name));
  return "";
}

bool IsListableGlobal(std::string_view name) {
  return Escape(name) == name &&
         name.find_first_of(" #") == std::string_view::npos &&
         ProblemWithGlobal(name).empty();
}

absl::Status ReadGlobals(const std::string& path,
                         std::vector<std::string>& globals) {
  const absl::StatusOr<std::string> contents = ReadWhole(path);
  if (!contents.ok())
    return absl::NotFoundError("cannot read this list of globals");
  return ForEachLine(*contents, [&](uint64_t number, std::string_view line) {
    return AddGlobal(number, line, globals);
  });
}

absl::StatusOr<MetadataEdit> ParseSetting(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("expected a key and \"=\", found ", Quote(text)));
  }
  const std::string_view left = text.substr(0, equals);
  const size_t colon = left.rfind(':');
  MetadataEdit edit{.key = std::string(left.substr(0, colon)),
                    .value = std::string(text.substr(equals + 1))};
  if (colon != std::string_view::npos) edit.type = left.substr(colon + 1);
  return edit;
}

absl::StatusOr<MetadataEdit> ReadSetting(std::string_view text) {
  absl::StatusOr<MetadataEdit> edit = ParseSetting(text);
  if (!edit.ok()) return edit;
  const std::string path = edit->value.value_or("");
  absl::StatusOr<std::string> value = ReadWhole(path);
  if (value.ok()) value = DecodeText(*value);
  // A failed `inspect --get KEY > FILE` leaves an empty one.
  if (value.ok() && value->empty())
    value = absl::InvalidArgumentError("is empty; --set KEY= sets no text");
  if (!value.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(Escape(path), ": ", value.status().message()));
  }
  edit->value = *std::move(value);
  return edit;
}

}  // namespace tensorgate::cli
