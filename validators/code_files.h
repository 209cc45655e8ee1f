// Recognizes programs. None of them is read, so each is only a warning.
#ifndef TENSORGATE_VALIDATORS_CODE_FILES_H_
#define TENSORGATE_VALIDATORS_CODE_FILES_H_

#include <string_view>

#include "base/findings.h"
#include "base/opened_file.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Both give "python", "native" or "script", and nothing for any other file.
std::string_view CodeFormatByName(std::string_view path);
// `head` is the start of `file`.
std::string_view CodeFormatByMagic(const OpenedFile& file, ByteSpan head);

void ReportCode(std::string_view format, Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_CODE_FILES_H_
