#ifndef TENSORGATE_PARSERS_TORCHSCRIPT_DECLARATIONS_H_
#define TENSORGATE_PARSERS_TORCHSCRIPT_DECLARATIONS_H_

#include <string_view>

#include "absl/functional/function_ref.h"

namespace tensorgate::torchscript {

// What a source file names. Each view points into its text.
struct DeclarationVisitor {
  // A class that it declares, such as "Module".
  absl::FunctionRef<void(std::string_view name)> declares;
  // An attribute of the class that it declared last.
  absl::FunctionRef<void(std::string_view name)> annotates;
  // The class of a submodule, such as "__torch__.___torch_mangle_0.Module".
  absl::FunctionRef<void(std::string_view name)> mentions;
};

// Whether a file beneath code/ is nothing but declarations of modules and their
// attributes. A method, a constant or any other statement makes it false.
bool ParseDeclarations(std::string_view source,
                       const DeclarationVisitor& visit);

}  // namespace tensorgate::torchscript

#endif  // TENSORGATE_PARSERS_TORCHSCRIPT_DECLARATIONS_H_
