#ifndef TENSORGATE_PARSERS_OPENVINO_XML_H_
#define TENSORGATE_PARSERS_OPENVINO_XML_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/source.h"

namespace tensorgate::openvino {

// A start tag. It is valid only during the call that is given it.
struct XmlTag {
  std::optional<std::string_view> Attribute(std::string_view wanted) const;

  std::string_view name;
  uint64_t offset = 0;
  // Names and values in turn, and then a null.
  const char* const* attributes = nullptr;
};

// An error from any of these ends the parse.
class XmlHandler {
 public:
  virtual ~XmlHandler() = default;

  virtual absl::Status Start(const XmlTag& tag) = 0;
  virtual absl::Status End() = 0;
  // Text comes in pieces. A comment or other markup within it comes as a
  // space, because pugixml does not join the text around it.
  virtual absl::Status Text(std::string_view piece) = 0;
};

// Streams `source`, which may hold any bytes, through `handler`. Accepts only
// well-formed XML in UTF-8 that has no DOCTYPE.
absl::Status ParseXml(const Source& source, Budget& budget,
                      XmlHandler& handler);

}  // namespace tensorgate::openvino

#endif  // TENSORGATE_PARSERS_OPENVINO_XML_H_
