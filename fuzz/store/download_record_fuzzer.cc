// Oracle: what was read, written as huggingface_hub writes it, reads the same.
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/str_format.h"
#include "fuzz/oracle.h"
#include "parsers/store/download_record.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto record = tensorgate::ParseDownloadRecord(
      {reinterpret_cast<const char*>(data), size});
  if (!record) return 0;
  const std::string text = absl::StrFormat("%s\n%s\n%.17g\n", record->commit,
                                           record->etag, record->seconds);
  FUZZ_CHECK(tensorgate::ParseDownloadRecord(text) == record, text);
  return 0;
}
