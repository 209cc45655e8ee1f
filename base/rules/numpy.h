// Rules for .npy and .npz files.
#ifndef TENSORGATE_BASE_RULES_NUMPY_H_
#define TENSORGATE_BASE_RULES_NUMPY_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kNpyHeader = Invalid(
    "npy-header", Code::kDataLoss,
    "The header of a NumPy array is not a plain Python dictionary of descr, "
    "fortran_order and shape. The file is damaged, or its writer is faulty.");
inline constexpr Rule kNpyHeaderSize =
    Unchecked("npy-header-size", Code::kResourceExhausted,
              "The header of a NumPy array is longer than the 10,000 "
              "characters that np.load accepts by default, because evaluating "
              "it can exhaust Python. No plain array needs such a header.");
inline constexpr Rule kNpzShortArray =
    Damaged("npz-short-array", Code::kOutOfRange,
            "A member of an .npz archive holds fewer bytes than its array "
            "needs. The other arrays can still be read.");
inline constexpr Rule kNpzCheckpoint = Unchecked(
    "npz-checkpoint", Code::kUnimplemented,
    "An .npz archive also holds a data.pkl or constants.pkl, so torch.load may "
    "take it for a "
    "checkpoint. That pickle was scanned, but its tensors and any code beside "
    "it were not. No NumPy writer makes such a file.");

inline constexpr const Rule* kNumpyRules[] = {&kNpyHeader, &kNpyHeaderSize,
                                              &kNpzShortArray, &kNpzCheckpoint};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_NUMPY_H_
