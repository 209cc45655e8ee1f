// The two kinds of Python expression in an exported program.
#ifndef TENSORGATE_VALIDATORS_EXPORT_EXPRESSIONS_H_
#define TENSORGATE_VALIDATORS_EXPORT_EXPRESSIONS_H_

#include <string_view>

namespace tensorgate::torch_export {

// An `expr_str`, which torch.export.load hands to sympy.sympify, and so to
// eval(). It may only be arithmetic on symbols, as sympy.srepr writes it:
//
//   Mul(Integer(2), Symbol('s77', positive=True, integer=True))
bool IsSizeExpression(std::string_view text);

// An item of `guards_code`, which .module() pastes into a function. It may only
// be arithmetic on the inputs and their sizes:
//
//   (L['x'].size()[0] % 2) == 0
bool IsGuard(std::string_view text);

}  // namespace tensorgate::torch_export

#endif  // TENSORGATE_VALIDATORS_EXPORT_EXPRESSIONS_H_
