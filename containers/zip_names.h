// The names that unpackers give a ZIP member, beside the one that we do.
#ifndef TENSORGATE_CONTAINERS_ZIP_NAMES_H_
#define TENSORGATE_CONTAINERS_ZIP_NAMES_H_

#include <array>
#include <string>
#include <string_view>

#include "parsers/zip/directory.h"

namespace tensorgate {

// Code page 437, which ZIP and Python assume of a name not marked as UTF-8.
std::string FromDosText(std::string_view text);

// Where Info-ZIP's unzip writes a member. It drops control characters, the byte
// 0xFF, ".." steps and a version such as ";1".
std::string AsUnzipped(std::string_view path);

// Where unzip, and Python with and without Unicode Path fields, write it.
std::array<std::string, 3> UnpackedPaths(const ZipMember& member);

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_ZIP_NAMES_H_
