#ifndef TENSORGATE_CLI_JSON_PRINTER_H_
#define TENSORGATE_CLI_JSON_PRINTER_H_

#include <string>
#include <string_view>

#include "tensorgate/value.h"

namespace tensorgate::cli {

// Prints indented JSON to standard output piece by piece, so that a long report
// is never held whole. An empty `key` is for the root and for a list's items.
class JsonPrinter {
 public:
  void OpenObject(std::string_view key = "") { Open(key, '{', '}'); }
  void OpenList(std::string_view key) { Open(key, '[', ']'); }
  void Close();

  void Put(std::string_view key, const Value& value);
  void Put(const Value::Map& members);
  void Append(const Value& item) { Put("", item); }

 private:
  void Open(std::string_view key, char opener, char closer);
  void BeginValue(std::string_view key);
  std::string LineBreak() const;

  std::string closers_;
  bool is_empty_ = true;
};

// Prints one compact value.
void PrintJson(const Value& value);

// Adds `key` for a path. JSON cannot hold one that is not UTF-8, so that is
// escaped, and `key`_hex has its bytes.
void AddPath(std::string_view key, std::string_view path, Value::Map& json);
// The text that AddPath() gives `key`.
std::string PathText(std::string_view path);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_JSON_PRINTER_H_
