#include "loaders/onnx/details.h"

#include "base/status_macros.h"
#include "loaders/onnx/metadata.h"
#include "parsers/onnx/schema.h"
#include "validators/checksum.h"
#include "validators/onnx/external_data.h"

namespace tensorgate::onnx {

Value::Map Details::Metadata(size_t max_list_items) const {
  Value::Map metadata = DescribeModel(*claims, max_list_items);
  // Strings have no layout as bytes, so they are read here.
  Value::Map strings;
  for (const ValidTensor& tensor : tensors) {
    const Field& proto = *tensor.claim->proto;
    if (tensor.claim->sparse || contents.at(&proto).dtype() != DType::kString)
      continue;
    strings.emplace_back(contents.at(&proto).name(),
                         DescribeStrings(proto, max_list_items));
  }
  if (!strings.empty())
    metadata.emplace_back("string_tensors", std::move(strings));
  return metadata;
}

absl::Status Details::VerifyChecksums() const {
  std::vector<std::string> digests(data_files.size());
  for (const ValidTensor& tensor : tensors) {
    for (const DenseTensor& part : tensor.parts) {
      if (part.checksum.empty()) continue;
      std::string& digest = digests[part.file->index];
      if (digest.empty()) {
        ASSIGN_OR_RETURN(const std::shared_ptr<const Source> source,
                         FileOf(*part.file).Pin());
        ASSIGN_OR_RETURN(digest, DigestOf(*source, Hash::kSha1));
      }
      RETURN_IF_ERROR(At(CompareChecksum(*part.file, part.checksum, digest),
                         {part.proto->offset, tensor.claim->name}));
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::onnx
