#ifndef TENSORGATE_SINK_H_
#define TENSORGATE_SINK_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Where a stream of bytes goes.
class Sink {
 public:
  virtual ~Sink() = default;

  // Takes all of `bytes` or fails. An error stops whoever is writing.
  virtual absl::Status Write(ByteSpan bytes) = 0;
  // A hint, before the first write, of how many bytes will come in all.
  virtual void Expect(uint64_t /*total_bytes*/) {}
};

class StringSink final : public Sink {
 public:
  absl::Status Write(ByteSpan bytes) override {
    contents_.append(AsText(bytes));
    return absl::OkStatus();
  }

  const std::string& contents() const { return contents_; }

 private:
  std::string contents_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_SINK_H_
