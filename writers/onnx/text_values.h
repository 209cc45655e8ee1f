// Single values in protobuf's text format and in its JSON mapping.
#ifndef TENSORGATE_WRITERS_ONNX_TEXT_VALUES_H_
#define TENSORGATE_WRITERS_ONNX_TEXT_VALUES_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "parsers/protobuf/schema.h"
#include "tensorgate/sink.h"

namespace tensorgate::onnx {

enum class Syntax { kTextproto, kJson };

// A number or enum from its bits. Floats read back exactly, a NaN's payload
// aside.
std::string NumberText(const protobuf::FieldSpec& spec, uint64_t bits,
                       Syntax syntax);

// Turns bytes into the inside of a string literal: C escapes, or base64 for
// JSON.
class BytesEscaper final : public Sink {
 public:
  BytesEscaper(Syntax syntax, Sink& out) : syntax_(syntax), out_(out) {}

  absl::Status Write(ByteSpan bytes) override;
  absl::Status Finish();

 private:
  Syntax syntax_;
  Sink& out_;
  // Base64 takes three bytes at a time.
  std::string held_;
};

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_WRITERS_ONNX_TEXT_VALUES_H_
