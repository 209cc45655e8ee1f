// Decodes the calls that rebuild a tensor. Most are the _rebuild_*() functions
// in torch/_utils.py, and each reader below lists the arguments that it
// expects.
//
// The calls can wrap each other, so we read from the outside in:
//
//   _rebuild_from_type_v2(...)      a subclass (torch/_tensor.py)
//     _rebuild_parameter(...)       an nn.Parameter
//       _rebuild_tensor_v2(...)     a view of a storage
//         persistent id             the storage
//
// Nothing is compared with the storage here; tensor_maker.cc does that.

#include "objects/pickled_tensor.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "objects/numpy_values.h"
#include "tensorgate/text.h"

namespace tensorgate::objects {
namespace {

using Args = std::span<const Ref>;
using Form = PickledTensor::Form;

// Real files stop at a subclass around a parameter around a tensor.
constexpr size_t kMaxWrappers = 8;

absl::Status Malformed(std::string_view problem) {
  return Fault(rules::kTorchTensor, problem);
}

absl::Status Need(Args args, size_t count) {
  if (args.size() >= count) return absl::OkStatus();
  return Malformed(absl::StrCat("is rebuilt from ",
                                Count(args.size(), "argument"), " where ",
                                count, " are needed"));
}

class PickledTensorReader {
 public:
  PickledTensorReader(const Checkpoint& checkpoint, const Budget& budget,
                      PickledTensor& pickled)
      : checkpoint_(checkpoint),
        graph_(checkpoint.graph()),
        meanings_(checkpoint.meanings()),
        budget_(budget),
        pickled_(pickled) {}

  absl::Status Read(Ref ref) {
    ref = checkpoint_.Resolve(ref);
    if ((!ref.is(Kind::kCall) && !ref.is(Kind::kPersistent)) ||
        pickled_.layers.size() == kMaxWrappers)
      return Malformed("wraps something that is not a tensor");
    pickled_.layers.push_back(ref);
    if (ref.is(Kind::kPersistent)) return ReadPersistent(ref);
    const Role role = meanings_.MadeBy(ref);
    if (pickle::MakesArray(role)) return ReadArray(ref);
    const pickle::Call& call = graph_.calls[ref.index()];
    return ReadCall(role, graph_.Items(call.args), graph_.Items(call.state));
  }

 private:
  absl::Status ReadCall(Role role, Args args, Args state) {
    pickled_.arguments = args;
    switch (role) {
      case Role::kTensorV1:
        return ReadView(args);
      case Role::kTensorV2:
        return ReadModern(args, 6);
      case Role::kTensorV3:
        return ReadModern(args, 7);
      case Role::kLegacyTensorClass:
        return ReadView(state);
      case Role::kParameter:
      case Role::kParameterClass:
        return ReadParameter(args, state);
      case Role::kFromType:
        return ReadSubclass(args);
      case Role::kDeviceTensor:
        return ReadDeviceTensor(args);
      case Role::kQuantized:
        pickled_.form = Form::kQuantized;
        RETURN_IF_ERROR(Need(args, 7));
        return ReadView(args);
      case Role::kMeta:
        return ReadWithoutData(Form::kMeta, args, 0);
      case Role::kWrapperSubclass:
        return ReadWithoutData(Form::kWrapperSubclass, args, 1);
      case Role::kSparse:
        pickled_.form = Form::kSparse;
        return Need(args, 2);
      case Role::kNested:
        pickled_.form = Form::kNested;
        return Need(args, 4);
      default:
        return Fault(rules::kTorchFeature,
                     "wraps an object that is not a known kind of tensor");
    }
  }

  void SetElement(const pickle::ElementType* element) {
    pickled_.element = element;
    pickled_.dtype = element->dtype;
  }

  absl::Status ReadStorage(Ref ref) {
    ref = checkpoint_.Resolve(ref);
    const Referent* referent = ref.is(Kind::kPersistent)
                                   ? &checkpoint_.referents[ref.index()]
                                   : nullptr;
    if (referent == nullptr || !referent->view)
      return Fault(rules::kMissingStorage,
                   "has no storage that could be found");
    pickled_.view = referent->view;
    SetElement(pickled_.view->element);
    pickled_.big_endian =
        checkpoint_.storages[pickled_.view->storage].big_endian;
    return absl::OkStatus();
  }

  // A tensor from a TAR checkpoint's table, or a whole storage.
  absl::Status ReadPersistent(Ref ref) {
    RETURN_IF_ERROR(ReadStorage(ref));
    if (const Geometry* geometry =
            checkpoint_.referents[ref.index()].geometry) {
      pickled_.geometry = *geometry;
    } else {
      pickled_.origin = TorchTensor::Origin::kStorage;
      pickled_.geometry = {
          .shape = {pickled_.view->byte_length / pickled_.element->bytes},
          .strides = {1}};
    }
    return absl::OkStatus();
  }

  // (storage, offset, size, stride)
  absl::Status ReadView(Args args) {
    RETURN_IF_ERROR(Need(args, 4));
    Geometry& geometry = pickled_.geometry;
    RETURN_IF_ERROR(
        ReadShape(checkpoint_, args[2], "size", budget_, geometry.shape));
    RETURN_IF_ERROR(
        ReadShape(checkpoint_, args[3], "stride", budget_, geometry.strides));
    const std::optional<uint64_t> offset = graph_.Size(args[1]);
    if (!offset)
      return Malformed(
          "its storage offset is negative, too large or no integer");
    geometry.offset = *offset;
    if (geometry.shape.size() != geometry.strides.size()) {
      return Malformed(absl::StrCat("size ", ShapeText(geometry.shape),
                                    " and stride ", ShapeText(geometry.strides),
                                    " differ in rank"));
    }
    return ReadStorage(args[0]);
  }

  // (storage, offset, size, stride, requires_grad, hooks, [dtype,] [flags])
  absl::Status ReadModern(Args args, size_t required) {
    RETURN_IF_ERROR(Need(args, required));
    RETURN_IF_ERROR(ReadView(args));
    pickled_.requires_grad = graph_.Int(args[4]) == 1;
    if (required == 7) RETURN_IF_ERROR(ReadDType(args[6]));
    return args.size() > required ? ReadFlags(args[required])
                                  : absl::OkStatus();
  }

  absl::Status ReadDType(Ref ref) {
    const pickle::Symbol& symbol = meanings_.SymbolOf(ref);
    if (symbol.role != Role::kDType) {
      pickled_.dtype = DType::kUnknown;
      return Fault(rules::kUnsupportedDType,
                   "its dtype is not one that is known");
    }
    SetElement(symbol.element);
    return absl::OkStatus();
  }

  absl::Status ReadFlags(Ref flags) {
    constexpr size_t kMaxItems = 16;
    const Args items = graph_.Items(flags);
    if (!flags.is(Kind::kNone) &&
        (!flags.is(Kind::kDict) || items.size() > kMaxItems))
      return Malformed("its view flags are malformed");
    for (size_t i = 0; i < items.size(); i += 2) {
      const std::string_view flag = graph_.Text(items[i]);
      // torch sets a flag that is present, whatever its value, and never writes
      // false.
      if ((flag != "neg" && flag != "conj") ||
          graph_.Int(ItemAt(items, i + 1)) != 1) {
        return Fault(
            rules::kTorchFeature,
            absl::StrCat("its view flag ", Quote(flag), " is not understood"));
      }
      (flag == "neg" ? pickled_.negated : pickled_.conjugated) = true;
    }
    return absl::OkStatus();
  }

  // (data, requires_grad, ...). Before PyTorch 0.4 there is also a state:
  // (requires_grad, volatile, hooks) or (data, grad, hooks, requires_grad,
  // volatile).
  absl::Status ReadParameter(Args args, Args state) {
    if (state.size() == 5) {
      args = state;
      state = DropPrefix(state, 3);
    }
    RETURN_IF_ERROR(Need(args, 1));
    RETURN_IF_ERROR(Read(args[0]));
    pickled_.origin = TorchTensor::Origin::kParameter;
    pickled_.requires_grad = !state.empty()
                                 ? graph_.Int(state[0]) == 1
                                 : args.size() == 1 || graph_.Int(args[1]) == 1;
    return absl::OkStatus();
  }

  // (function, class, arguments, state)
  absl::Status ReadSubclass(Args args) {
    RETURN_IF_ERROR(Need(args, 3));
    const Role inner = meanings_.SymbolOf(args[0]).role;
    if (inner == Role::kFromType)
      return Malformed("wraps something that is not a tensor");
    RETURN_IF_ERROR(ReadCall(inner, graph_.Items(args[2]), {}));
    if (meanings_.SymbolOf(args[1]).role == Role::kParameterClass)
      pickled_.origin = TorchTensor::Origin::kParameter;
    return absl::OkStatus();
  }

  // (data, dtype, device, requires_grad)
  absl::Status ReadDeviceTensor(Args args) {
    RETURN_IF_ERROR(Need(args, 4));
    RETURN_IF_ERROR(Read(args[0]));
    pickled_.origin = TorchTensor::Origin::kTensor;
    pickled_.requires_grad = graph_.Int(args[3]) == 1;
    const pickle::ElementType* wanted = meanings_.SymbolOf(args[1]).element;
    if (wanted != nullptr && wanted->dtype != pickled_.dtype)
      pickled_.converted_to = wanted;
    return absl::OkStatus();
  }

  // (..., dtype, size, ...)
  absl::Status ReadWithoutData(Form form, Args args, size_t dtype_place) {
    pickled_.form = form;
    RETURN_IF_ERROR(Need(args, dtype_place + 2));
    RETURN_IF_ERROR(ReadShape(checkpoint_, args[dtype_place + 1], "size",
                              budget_, pickled_.geometry.shape));
    return ReadDType(args[dtype_place]);
  }

  absl::Status ReadArray(Ref ref) {
    pickled_.origin = TorchTensor::Origin::kNumpyArray;
    const std::optional<ArrayParts> parts = FindArrayParts(checkpoint_, ref);
    if (!parts) return Malformed("is a malformed NumPy array");
    Geometry& geometry = pickled_.geometry;
    RETURN_IF_ERROR(
        ReadShape(checkpoint_, parts->shape, "shape", budget_, geometry.shape));
    const pickle::ArrayDType* type = meanings_.DTypeOf(parts->dtype);
    if (type == nullptr || type->descr.dtype == DType::kUnknown) {
      return Fault(rules::kUnsupportedDType,
                   "is a NumPy array of a type that is not supported");
    }
    pickled_.dtype = type->descr.dtype;
    pickled_.big_endian = type->descr.big_endian;
    pickled_.bytes = parts->data;
    Shape stored = geometry.shape;
    if (parts->fortran_order) std::ranges::reverse(stored);
    geometry.strides = RowMajorStrides(stored);
    if (parts->fortran_order) std::ranges::reverse(geometry.strides);
    return parts->axis_order.is(Kind::kNone) ? absl::OkStatus()
                                             : PermuteAxes(parts->axis_order);
  }

  absl::Status PermuteAxes(Ref axis_order) {
    Shape axes;
    RETURN_IF_ERROR(
        ReadShape(checkpoint_, axis_order, "axis order", budget_, axes));
    const Geometry stored = pickled_.geometry;
    Shape sorted = axes;
    std::ranges::sort(sorted);
    if (axes.size() != stored.shape.size() ||
        std::ranges::adjacent_find(sorted) != sorted.end() ||
        (!axes.empty() && sorted.back() >= axes.size()))
      return Malformed("its axis order is no permutation");
    for (size_t i = 0; i < axes.size(); ++i) {
      pickled_.geometry.shape[i] = stored.shape[axes[i]];
      pickled_.geometry.strides[i] = stored.strides[axes[i]];
    }
    return absl::OkStatus();
  }

  const Checkpoint& checkpoint_;
  const pickle::Graph& graph_;
  const pickle::Meanings& meanings_;
  const Budget& budget_;
  PickledTensor& pickled_;
};

}  // namespace

absl::Status ReadShape(const Checkpoint& checkpoint, Ref ref,
                       std::string_view what, const Budget& budget,
                       Shape& out) {
  ref = checkpoint.meanings().WithoutSize(ref);
  const Args items = checkpoint.graph().Items(ref);
  if (!ref.is_sequence())
    return Malformed(absl::StrCat("its ", what, " is not a tuple"));
  RETURN_IF_ERROR(budget.Check(&Limits::max_rank, items.size(), "rank"));
  out.clear();
  for (const Ref item : items) {
    const std::optional<uint64_t> value = checkpoint.graph().Size(item);
    if (!value)
      return Malformed(absl::StrCat(
          "its ", what,
          " has an item that is negative, too large or no integer"));
    out.push_back(*value);
  }
  return absl::OkStatus();
}

absl::Status ReadPickledTensor(const Checkpoint& checkpoint, Ref ref,
                               const Budget& budget, PickledTensor& pickled) {
  return PickledTensorReader(checkpoint, budget, pickled).Read(ref);
}

}  // namespace tensorgate::objects
