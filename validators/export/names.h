// The names and texts that an exported program may hold. torch.fx builds a
// program's forward() as Python source, and pastes most of them in unescaped
// (torch/fx/graph.py).
#ifndef TENSORGATE_VALIDATORS_EXPORT_NAMES_H_
#define TENSORGATE_VALIDATORS_EXPORT_NAMES_H_

#include <string_view>

namespace tensorgate::torch_export {

// Whether `word` is among `words`, which have spaces between them.
bool IsOneOf(std::string_view word, std::string_view words);

// ASCII only, since Python folds other letters into ASCII ones.
bool IsIdentifier(std::string_view text);
// An identifier that hides nothing on which the generated code relies.
bool IsVariable(std::string_view text);

// Text that is safe once repr() has quoted it.
bool IsLiteral(std::string_view text);
// Text that is safe between double quotes.
bool IsLabel(std::string_view text);
// Text that is safe between quotes of either kind.
bool IsPlainText(std::string_view text);

// A dotted path that cannot leave its quotes, and has no special name.
bool IsModulePath(std::string_view path);
// The same, and it leads through none of a module's own attributes.
bool IsAttributePath(std::string_view path);
// A variable that names none of a module's own attributes.
bool IsSubgraphName(std::string_view name);
// One attribute of a tensor, and no special one.
bool IsInnerTensorName(std::string_view name);

// An aten operator that only computes, or arithmetic on sizes.
bool IsPlainOperator(std::string_view target);

// Whether torch may look up every function in a node's `source_fn_stack`.
bool IsPlainSourceStack(std::string_view stack);

}  // namespace tensorgate::torch_export

#endif  // TENSORGATE_VALIDATORS_EXPORT_NAMES_H_
