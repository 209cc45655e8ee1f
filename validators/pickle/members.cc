// The attribute names that BUILD may not set.
//
// An instance attribute hides the method of the same name, and setting a
// property runs its setter. A pickle could use either to change what happens
// when the unpickler or the loader later uses the object.
#include "validators/pickle/members.h"

#include "base/slice.h"
#include "validators/name_list.h"

namespace tensorgate::pickle {
namespace {

constexpr std::string_view kNamespaceMembers = "_get_args _get_kwargs";
// The last three are what an unpickler calls to add items.
constexpr std::string_view kDictMembers =
    "clear copy fromkeys get items keys move_to_end pop popitem setdefault "
    "update values add append extend";
// dir(torch.Tensor), without the dunders and the in-place twins that end in
// "_".
constexpr std::string_view kTensorMembers =
    "H T _addmm_activation _autocast_to_full_precision "
    "_autocast_to_reduced_precision _backward_hooks _base _cdata "
    "_clear_non_serializable_cached_data _coalesced_ _conj _conj_physical "
    "_dimI _dimV _dtensor__new__ _fix_weakref _grad _grad_fn "
    "_has_symbolic_sizes_strides _indices _is_all_true _is_any_true _is_view "
    "_is_zerotensor _lazy_clone _make_subclass _make_wrapper_subclass "
    "_neg_view _nested_tensor_size _nested_tensor_storage_offsets "
    "_nested_tensor_strides _nnz _philox_normal_ _philox_uniform_ "
    "_post_accumulate_grad_hooks _python_dispatch _reduce_ex_internal "
    "_rev_view_func_unsafe _sparse_mask_projection _to_dense _to_sparse "
    "_to_sparse_bsc _to_sparse_bsr _to_sparse_csc _to_sparse_csr "
    "_typed_storage _use_count _values _version _view_func _view_func_unsafe "
    "abs absolute acos acosh add addbmm addcdiv addcmul addmm addmv addr "
    "adjoint all allclose amax amin aminmax angle any apply_ arccos arccosh "
    "arcsin arcsinh arctan arctan2 arctanh argmax argmin argsort argwhere "
    "as_strided as_strided_scatter as_subclass asin asinh atan atan2 atanh "
    "backward baddbmm bernoulli bfloat16 bincount bitwise_and "
    "bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift "
    "bitwise_xor bmm bool broadcast_to byte cauchy_ ccol_indices cdouble ceil "
    "cfloat chalf char cholesky cholesky_inverse cholesky_solve chunk clamp "
    "clamp_max clamp_min clip clone coalesce col_indices conj conj_physical "
    "const_data_ptr contiguous copy_ copysign corrcoef cos cosh count_nonzero "
    "cov cpu cross crow_indices cuda cummax cummin cumprod cumsum data "
    "data_ptr deg2rad dense_dim dequantize det detach device diag diag_embed "
    "diagflat diagonal diagonal_scatter diff digamma dim dim_order dist div "
    "divide dot double dsplit dtype eig element_size eq equal erf erfc erfinv "
    "exp exp2 expand expand_as expm1 exponential_ fill_ fill_diagonal_ fix "
    "flatten flip fliplr flipud float float_power floor floor_divide fmax "
    "fmin fmod frac frexp gather gcd ge geometric_ geqrf ger get_device grad "
    "grad_dtype grad_fn greater greater_equal gt half hardshrink hash_tensor "
    "heaviside histc histogram hsplit hypot i0 igamma igammac imag index "
    "index_add index_copy index_fill index_put index_reduce index_select "
    "indices inner int int_repr inverse ipu is_coalesced is_complex is_conj "
    "is_contiguous is_cpu is_cuda is_distributed is_floating_point "
    "is_inference is_ipu is_leaf is_maia is_meta is_mkldnn is_mps is_mtia "
    "is_neg is_nested is_nonzero is_pinned is_quantized is_same_size "
    "is_set_to is_shared is_signed is_sparse is_sparse_csr is_vulkan is_xla "
    "is_xpu isclose isfinite isinf isnan isneginf isposinf isreal istft item "
    "itemsize kron kthvalue layout lcm ldexp le lerp less less_equal lgamma "
    "log log10 log1p log2 log_normal_ log_softmax logaddexp logaddexp2 "
    "logcumsumexp logdet logical_and logical_not logical_or logical_xor logit "
    "logsumexp long lstsq lt lu lu_solve mH mT map2_ map_ masked_fill "
    "masked_scatter masked_select matmul matrix_exp matrix_power max maximum "
    "mean median min minimum mm mode module_load moveaxis movedim msort mtia "
    "mul multinomial multiply mv mvlgamma name nan_to_num nanmean nanmedian "
    "nanquantile nansum narrow narrow_copy nbytes ndim ndimension ne neg "
    "negative nelement new new_empty new_empty_strided new_full new_ones "
    "new_tensor new_zeros nextafter nonzero nonzero_static norm normal_ "
    "not_equal numel numpy orgqr ormqr outer output_nr permute pin_memory "
    "pinverse polygamma positive pow prelu prod put q_per_channel_axis "
    "q_per_channel_scales q_per_channel_zero_points q_scale q_zero_point qr "
    "qscheme quantile rad2deg random_ ravel real reciprocal record_stream "
    "register_hook register_post_accumulate_grad_hook reinforce relu "
    "remainder renorm repeat repeat_interleave requires_grad reshape "
    "reshape_as resize resize_as resize_as_sparse_ resolve_conj resolve_neg "
    "retain_grad retains_grad roll rot90 round row_indices rsqrt scatter "
    "scatter_add scatter_reduce select select_scatter set_ sgn shape "
    "share_memory_ short sigmoid sign signbit sin sinc sinh size "
    "slice_inverse slice_scatter slogdet smm softmax solve sort sparse_dim "
    "sparse_mask sparse_resize_ sparse_resize_and_clear_ split "
    "split_with_sizes sqrt square squeeze sspaddmm std stft storage "
    "storage_offset storage_type stride sub subtract sum sum_to_size svd "
    "swapaxes swapdims symeig t take take_along_dim tan tanh tensor_split "
    "tile to to_dense to_mkldnn to_padded_tensor to_sparse to_sparse_bsc "
    "to_sparse_bsr to_sparse_coo to_sparse_csc to_sparse_csr tolist topk "
    "trace transpose triangular_solve tril triu true_divide trunc type "
    "type_as unbind unflatten unfold uniform_ unique unique_consecutive "
    "unsafe_chunk unsafe_split unsafe_split_with_sizes unsqueeze "
    "untyped_storage values var vdot view view_as volatile vsplit where xlogy "
    "xpu zero_";

constexpr std::string_view kParameterDictMembers =
    "T_destination add_module apply bfloat16 buffers call_super_init children "
    "clear compile copy cpu cuda double dump_patches eval extra_repr float "
    "forward fromkeys get get_buffer get_extra_state get_parameter "
    "get_submodule half ipu items keys load_state_dict modules mtia "
    "named_buffers named_children named_modules named_parameters parameters "
    "pop popitem register_backward_hook register_buffer register_forward_hook "
    "register_forward_pre_hook register_full_backward_hook "
    "register_full_backward_pre_hook register_load_state_dict_post_hook "
    "register_load_state_dict_pre_hook register_module register_parameter "
    "register_state_dict_post_hook register_state_dict_pre_hook requires_grad_ "
    "set_extra_state set_submodule setdefault share_memory state_dict to "
    "to_empty train type update values xpu zero_grad";

constexpr size_t kLongestMember = 64;

}  // namespace

bool IsDunder(std::string_view name) {
  return name.starts_with("__") && name.ends_with("__");
}

bool IsMemberOfParameterDict(std::string_view name) {
  return name.size() <= kLongestMember && IsListed<kParameterDictMembers>(name);
}

bool IsReservedAttribute(Role owner, std::string_view name) {
  if (IsDunder(name)) return true;
  if (name.size() > kLongestMember) return false;
  if (MakesTensor(owner)) {
    return IsListed<kTensorMembers>(name) ||
           (name.ends_with('_') &&
            IsListed<kTensorMembers>(DropSuffix(name, 1)));
  }
  return MakesDict(owner) ? IsListed<kDictMembers>(name)
                          : IsListed<kNamespaceMembers>(name);
}

}  // namespace tensorgate::pickle
