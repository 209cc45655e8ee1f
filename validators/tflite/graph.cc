// The interpreter (interpreter_builder.cc) checks some of these indexes, and
// has gained the checks one advisory at a time. It trusts those in signatures
// and control dependencies, and TFLite Micro trusts nearly all.

#include "validators/tflite/graph.h"

#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/tflite.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "parsers/protobuf/wire.h"
#include "tensorgate/text.h"

namespace tensorgate::tflite {
namespace {

// What stands for an optional tensor that is left out.
constexpr int32_t kNoTensor = -1;

// The things of one kind that an index may lead to.
struct Targets {
  std::string_view noun;
  size_t count;

  absl::Status Check(std::string_view who, int64_t index,
                     uint64_t offset) const {
    if (static_cast<uint64_t>(index) < count) return absl::OkStatus();
    return Fault(rules::kTfLiteIndex,
                 absl::StrCat(who, " refers to ", noun, " ", index, ", out of ",
                              Count(count, noun)),
                 {offset});
  }
};

Targets TensorsOf(const Subgraph& subgraph) {
  return {"tensor", subgraph.tensors.size()};
}

// The interpreter prefers the data inside, and LiteRT's Python tools the other.
// They also follow an offset of 1, which the interpreter takes for none.
absl::Status CheckOnePlace(const Payload& payload, std::string_view what) {
  if (payload.behind.offset == 1) {
    return Fault(rules::kTfLiteData,
                 absl::StrCat(what,
                              " has the offset 1, which stands for no data, "
                              "and yet has some"));
  }
  if (!payload.inside.is_present() || !payload.behind.is_present())
    return absl::OkStatus();
  return Fault(rules::kTfLiteData,
               absl::StrCat(what,
                            " has data inside the FlatBuffer and also "
                            "behind it"),
               {payload.inside.offset});
}

absl::Status CheckTensor(const TensorInfo& tensor, const Subgraph& subgraph,
                         const ModelClaims& claims) {
  if (tensor.buffer != 0) {
    RETURN_IF_ERROR((Targets{"buffer", claims.buffers.size()}.Check(
        "it", tensor.buffer, tensor.offset)));
  } else if (!claims.buffers.empty() && claims.buffers[0].bytes().count > 0) {
    // TFLite Micro reads the buffer, and the interpreter does not.
    return Fault(rules::kTfLiteData,
                 "it has buffer 0, which stands for no data and yet holds some",
                 {tensor.offset});
  }
  const Quantization& quantization = tensor.quantization;
  if (!quantization.names_tensors()) return absl::OkStatus();
  const auto check = [&](int32_t index) {
    return TensorsOf(subgraph).Check("its quantization", index, tensor.offset);
  };
  if (quantization.zero_point_tensor != kNoTensor)
    RETURN_IF_ERROR(check(quantization.zero_point_tensor));
  return check(quantization.scale_tensor);
}

absl::Status CheckOperator(const Operator& op, const Subgraph& subgraph,
                           const ModelClaims& claims) {
  constexpr std::string_view kWho = "an operator";
  const Targets codes{"operator code", claims.codes.size()};
  const Targets subgraphs{"subgraph", claims.subgraphs.size()};
  RETURN_IF_ERROR(codes.Check(kWho, op.code, op.offset));
  for (const Indexes* tensors : {&op.inputs, &op.outputs, &op.intermediates}) {
    for (const int32_t index : *tensors) {
      if (index != kNoTensor)
        RETURN_IF_ERROR(TensorsOf(subgraph).Check(kWho, index, op.offset));
    }
  }
  for (const int32_t callee : op.callees)
    RETURN_IF_ERROR(subgraphs.Check(kWho, callee, op.offset));
  return CheckOnePlace(op.custom_options, kWho);
}

absl::Status CheckSubgraph(const Subgraph& subgraph,
                           const ModelClaims& claims) {
  for (const TensorInfo& tensor : subgraph.tensors) {
    if (const absl::Status status = CheckTensor(tensor, subgraph, claims);
        !status.ok())
      return At(status, {.tensor = tensor.name});
  }
  for (const Indexes* tensors : {&subgraph.inputs, &subgraph.outputs}) {
    for (const int32_t index : *tensors) {
      RETURN_IF_ERROR(
          TensorsOf(subgraph).Check("a subgraph", index, subgraph.offset));
    }
  }
  for (const Operator& op : subgraph.operators)
    RETURN_IF_ERROR(CheckOperator(op, subgraph, claims));
  return absl::OkStatus();
}

absl::Status CheckSignature(const Signature& signature,
                            const ModelClaims& claims) {
  constexpr std::string_view kWho = "a signature";
  const Targets subgraphs{"subgraph", claims.subgraphs.size()};
  RETURN_IF_ERROR(subgraphs.Check(kWho, signature.subgraph, signature.offset));
  const Targets tensors = TensorsOf(claims.subgraphs[signature.subgraph]);
  for (const auto* entries : {&signature.inputs, &signature.outputs}) {
    for (const NamedIndex& entry : *entries)
      RETURN_IF_ERROR(tensors.Check(kWho, entry.index, entry.offset));
  }
  return absl::OkStatus();
}

// Preparing a subgraph prepares those that it calls, so a cycle overflows the
// stack (CVE-2021-29591). Subgraphs that nothing calls are taken away, one by
// one, and any that remain are in a cycle or behind one.
absl::Status CheckNoRecursion(const std::vector<Subgraph>& subgraphs) {
  std::vector<uint64_t> callers(subgraphs.size());
  for (const Subgraph& subgraph : subgraphs) {
    for (const Operator& op : subgraph.operators) {
      for (const int32_t callee : op.callees) ++callers[callee];
    }
  }
  std::vector<size_t> taken;
  for (size_t i = 0; i < subgraphs.size(); ++i) {
    if (callers[i] == 0) taken.push_back(i);
  }
  for (size_t next = 0; next < taken.size(); ++next) {
    for (const Operator& op : subgraphs[taken[next]].operators) {
      for (const int32_t callee : op.callees) {
        if (--callers[callee] == 0) taken.push_back(callee);
      }
    }
  }
  if (taken.size() == subgraphs.size()) return absl::OkStatus();
  return Fault(rules::kTfLiteIndex,
               "a subgraph calls itself, directly or through others");
}

// These are varints: a version, the number of subgraphs, and for each its
// number of edges and their pairs of operators, which are zigzag-encoded. The
// interpreter increments a counter at each edge's second operator, unchecked.
absl::Status CheckControlDependencies(Cursor in, const ModelClaims& claims) {
  const uint64_t offset = in.offset();
  const auto next = [&] {
    return protobuf::ReadVarint(in).value_or(UINT64_MAX);
  };
  const auto fault = [&] {
    return Fault(rules::kTfLiteIndex,
                 "the control dependencies do not fit the subgraphs and their "
                 "operators",
                 {offset});
  };
  if (next() != 1) {
    return Fault(rules::kTfLiteUnknown,
                 "the control dependencies are of an unknown version",
                 {offset});
  }
  if (next() != claims.subgraphs.size()) return fault();
  for (const Subgraph& subgraph : claims.subgraphs) {
    const uint64_t edges = next();
    if (edges > in.remaining()) return fault();
    for (uint64_t end = 0; end < 2 * edges; ++end) {
      const uint64_t zigzag = next();
      if (zigzag % 2 != 0 || zigzag / 2 >= subgraph.operators.size())
        return fault();
    }
  }
  return absl::OkStatus();
}

absl::Status CheckMetadata(const ModelClaims& claims, const Source& source,
                           Budget& budget) {
  constexpr std::string_view kWho = "the metadata";
  const Targets buffers{"buffer", claims.buffers.size()};
  for (const int32_t index : claims.metadata_buffers)
    RETURN_IF_ERROR(buffers.Check(kWho, index, 0));
  for (const NamedIndex& entry : claims.metadata) {
    RETURN_IF_ERROR(buffers.Check(kWho, entry.index, entry.offset));
    if (Before(entry.name, '\0') != "model_control_dependencies") continue;
    const Vector& place = claims.buffers[entry.index].bytes();
    // Any number of entries can name one buffer.
    constexpr uint64_t kWorkPerVarint = 32;
    RETURN_IF_ERROR(ChargeWork(place.count * kWorkPerVarint));
    const Budget::Loan loan(budget);
    Arena arena;
    ASSIGN_OR_RETURN(const ByteSpan bytes,
                     source.Fetch(place.offset, place.count, arena, budget,
                                  "memory for control dependencies"));
    RETURN_IF_ERROR(
        CheckControlDependencies(Cursor(bytes, place.offset), claims));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateGraph(const ModelClaims& claims, const Source& source,
                           Budget& budget) {
  // Runtimes take subgraph 0 for the main one without asking.
  if (claims.subgraphs.empty())
    return Fault(rules::kTfLiteIndex, "the model has no subgraph");
  for (const Payload& buffer : claims.buffers)
    RETURN_IF_ERROR(CheckOnePlace(buffer, "a buffer"));
  for (const Subgraph& subgraph : claims.subgraphs)
    RETURN_IF_ERROR(CheckSubgraph(subgraph, claims));
  RETURN_IF_ERROR(CheckNoRecursion(claims.subgraphs));
  for (const Signature& signature : claims.signatures)
    RETURN_IF_ERROR(CheckSignature(signature, claims));
  const Targets groups{"group", claims.external_groups.size()};
  for (const ExternalBuffer& buffer : claims.external_buffers) {
    RETURN_IF_ERROR(
        groups.Check("an external buffer", buffer.group, buffer.offset));
  }
  return CheckMetadata(claims, source, budget);
}

}  // namespace tensorgate::tflite
