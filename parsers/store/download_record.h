// The record that `hf download --local-dir` keeps of each file, in
// .cache/huggingface/download/NAME.metadata. It has three lines:
//
//   the commit
//   the ETag, which on the Hub is the file's SHA-256 or its Git hash
//   the time of the download, in seconds since 1970
//
// The source is read_download_metadata() in huggingface_hub/_local_folder.py.
#ifndef TENSORGATE_PARSERS_STORE_DOWNLOAD_RECORD_H_
#define TENSORGATE_PARSERS_STORE_DOWNLOAD_RECORD_H_

#include <optional>
#include <string_view>

namespace tensorgate {

struct DownloadRecord {
  std::string_view commit;
  std::string_view etag;
  double seconds = 0;

  bool operator==(const DownloadRecord&) const = default;
};

// Like huggingface_hub, takes any line ending and ignores blanks around a line
// and further lines. Empty unless the third line is a finite number. The result
// points into `text`.
std::optional<DownloadRecord> ParseDownloadRecord(std::string_view text);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_STORE_DOWNLOAD_RECORD_H_
