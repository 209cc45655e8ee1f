// Oracle: whatever is read, written again, is the input up to the reader's
// offset.
#include "fuzz/oracle.h"
#include "tensorgate/framing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr tensorgate::FrameFormat kFormat = {"state", "TLSTATE", 1};
  tensorgate::FrameReader reader(kFormat, {data, size});
  tensorgate::StringSink again;
  absl::Status status = reader.ReadHeader();
  if (status.ok()) FUZZ_CHECK(WriteFrameHeader(kFormat, again).ok());
  while (status.ok()) {
    const absl::StatusOr<uint64_t> length = reader.ReadU64();
    status = length.status();
    if (!length.ok()) break;
    FUZZ_CHECK(WriteU64(kFormat, again, *length).ok());
    const absl::StatusOr<tensorgate::Buffer> run = reader.ReadExact(*length);
    FUZZ_CHECK(run.ok() || absl::IsOutOfRange(run.status()),
               run.status().ToString());
    if (run.ok()) FUZZ_CHECK(again.Write(run->bytes()).ok());
  }
  tensorgate::fuzz::CheckNotInternal(status);
  FUZZ_CHECK(again.contents() ==
             tensorgate::AsText({data, size}).substr(0, reader.offset()));
  return 0;
}
