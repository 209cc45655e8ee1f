// The metadata of an HDF5 file: the root's attributes under their own names,
// and for each other object a map under its path, with the leading slash.
#ifndef TENSORGATE_LOADERS_HDF5_DETAILS_H_
#define TENSORGATE_LOADERS_HDF5_DETAILS_H_

#include <cstddef>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "base/budget.h"
#include "model/model_state.h"
#include "parsers/hdf5/messages.h"
#include "tensorgate/value.h"

namespace tensorgate::hdf5 {

class Details final : public FormatDetails {
 public:
  // Copies an object's attributes, and the `strings` of a dataset of strings.
  absl::Status Add(std::string_view path, std::span<const Attribute> attributes,
                   std::span<const std::string_view> strings, Budget& budget);

  Value::Map Metadata(size_t max_list_items) const override;

 private:
  Value::Map entries_;
};

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_LOADERS_HDF5_DETAILS_H_
