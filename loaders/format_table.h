#ifndef TENSORGATE_LOADERS_FORMAT_TABLE_H_
#define TENSORGATE_LOADERS_FORMAT_TABLE_H_

#include <span>
#include <string_view>

#include "loaders/format.h"

namespace tensorgate {

// In the order of detection: sure magics first, then the formats without one.
// It is defined in all_formats.cc, the one file besides readings.cc that names
// them all.
std::span<const Format* const> AllFormats();

// By content; `path` only decides for a Match::kIfNamedSo. Null if none
// matches.
const Format* DetectFormat(const Probe& probe, std::string_view path);

// The format that a container holds. Null if none matches.
const Format* DetectFormatIn(const Format& container, const Probe& probe,
                             Container* members, std::string_view path);

// `extensions` are as a Format gives them.
bool HasExtension(std::string_view path, std::string_view extensions);
bool HasExtensionOf(const Format& format, std::string_view path);

// The first format whose extension `path` has; null if there is none.
const Format* FormatClaimedBy(std::string_view path);

// Whether the name promises a model: a format's extension, or ".bin".
bool HasModelExtension(std::string_view path);

// Whether users unpickle a file of this name, such as "a.sav" or "a.pkl.xz".
bool HasPicklesName(std::string_view path);

// Whether users hand a file of this name to an unpacker. Those take more forms
// than we recognize, such as a ZIP archive behind other bytes.
bool IsNamedLikeArchive(std::string_view path);

// Whether users hand a file of this name to some loader. A list of words that
// reads as an import is never overlooked under such a name.
bool IsNamedLikeModel(std::string_view path);

// The names that torch.distributed.checkpoint unpickles: ".metadata", and
// "__RANK.metadata" if each rank saved by itself.
bool IsNamedLikeMetadata(std::string_view path);
bool IsMetadataOfOneRank(std::string_view path);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_FORMAT_TABLE_H_
