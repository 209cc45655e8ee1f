// The user block of a MAT-file of version 7.3:
//
//   offset  length
//        0     116  text: "MATLAB 7.3 MAT-file, Platform: ..."
//      116       8  unused
//      124       4  u16 version 0x0200, and "IM" to show the byte order
//      128     384  zeros
//
// Each variable is a dataset or a group, whose attributes give its class.
#include "loaders/hdf5/matlab.h"

#include "absl/strings/str_cat.h"
#include "base/one_of.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "tensorgate/text.h"

namespace tensorgate::hdf5 {
namespace {

using std::string_view_literals::operator""sv;

bool IsPlainClass(std::string_view name) {
  return IsOneOf(name, {"double", "single", "int8", "uint8", "int16", "uint16",
                        "int32", "uint32", "int64", "uint64", "logical", "char",
                        "struct", "cell", "canonical empty"});
}

// MATLAB calls the loadobj method of the class that a file names, and restores
// function handles and Java objects.
bool MarksObject(const Attribute& attribute) {
  if (attribute.name == "MATLAB_class")
    return !IsPlainClass(attribute.text().value_or(""));
  return attribute.name == "MATLAB_object_decode";
}

}  // namespace

// The version decides, whatever the text says: with 0x0100, scipy and MATLAB
// read the variables of version 5 from byte 128, and never see the HDF5 data.
bool IsMatlabHeader(ByteSpan user_block) {
  const std::string_view block = AsText(user_block);
  return block.size() == 512 && block.starts_with("MATLAB 7.") &&
         DropPrefix(block, 124).starts_with("\0\2IM"sv) &&
         block.find_first_not_of('\0', 128) == std::string_view::npos;
}

void CheckMatlabVariable(const Object& object, std::string_view path,
                         Findings& findings) {
  for (const Attribute& attribute : object.attributes) {
    if (!MarksObject(attribute)) continue;
    return findings.Add(rules::kOtherReading,
                        absl::StrCat("MATLAB would make an object of ",
                                     Quote(path), " by its attribute ",
                                     attribute.name, ", which may run code"),
                        {attribute.declared_at});
  }
}

}  // namespace tensorgate::hdf5
