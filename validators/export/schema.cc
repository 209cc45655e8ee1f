#include "validators/export/schema.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/made_once.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "tensorgate/text.h"
#include "validators/export/names.h"

namespace tensorgate::torch_export {
namespace {

using Kind = JsonNode::Kind;

// A record is a list of NAME:TYPE. One that starts with "|" is a union, and has
// exactly one of its fields. A type may have these prefixes:
//
//   ?  may be null or absent     *  a list     %  an object with any keys
constexpr std::pair<std::string_view, std::string_view> kRecords[] = {
    {"ExportedProgram",
     "graph_module:GraphModule opset_version:%int schema_version:Version "
     "range_constraints:%Range verifiers:?*text torch_version:?text "
     "guards_code:?*guard"},
    {"Version", "major:int minor:int"},
    {"Range", "min_val:?int max_val:?int"},
    {"GraphModule",
     "graph:Graph signature:Signature module_call_graph:*ModuleCall "
     "metadata:?%text treespec_namedtuple_fields:?%NamedTuple"},
    {"NamedTuple", "field_names:*keyword"},
    {"ModuleCall", "fqn:module signature:?CallSignature"},
    {"CallSignature",
     "inputs:*Argument outputs:*Argument in_spec:tree out_spec:tree "
     "forward_arg_names:?*variable"},
    {"Graph",
     "inputs:*Argument outputs:*Argument nodes:*Node tensor_values:%TensorMeta "
     "sym_int_values:%SymInt sym_bool_values:%SymBool "
     "sym_float_values:?%SymFloat is_single_tensor_return:?bool "
     "custom_obj_values:?%CustomObject"},
    {"Node",
     "target:text inputs:*NamedArgument outputs:*Argument metadata:Metadata "
     "is_hop_single_tensor_return:?bool"},
    {"Metadata",
     "stack_trace:?text nn_module_stack:?label source_fn_stack:?sources "
     "torch_fn:?text custom:?text"},
    {"NamedArgument", "name:keyword arg:Argument kind:?int"},
    {"Argument",
     "|as_none:bool as_tensor:Named as_tensors:*Named as_int:int as_ints:*int "
     "as_float:float as_floats:*float as_string:literal as_strings:*literal "
     "as_sym_int:IntArgument as_sym_ints:*IntArgument as_scalar_type:int "
     "as_memory_format:int as_layout:int as_device:Device as_bool:bool "
     "as_bools:*bool as_sym_bool:BoolArgument as_sym_bools:*BoolArgument "
     "as_graph:Subgraph as_optional_tensors:*OptionalTensor "
     "as_custom_obj:CustomObject as_operator:operator "
     "as_sym_float:FloatArgument as_sym_floats:*FloatArgument "
     "as_optional_tensor:OptionalTensor as_complex:Complex as_int_lists:**int "
     "as_string_to_argument:%Argument"},
    {"Named", "name:variable"},
    {"IntArgument", "|as_name:variable as_int:int"},
    {"FloatArgument", "|as_name:variable as_float:float"},
    {"BoolArgument", "|as_name:variable as_bool:bool"},
    {"OptionalTensor", "|as_tensor:Named as_none:bool"},
    {"Subgraph", "name:subgraph graph:Graph"},
    {"CustomObject", "name:text class_fqn:text"},
    {"Complex", "real:float imag:float"},
    {"Device", "type:keyword index:?int"},
    {"TensorMeta",
     "dtype:int sizes:*SymInt requires_grad:bool device:Device strides:*SymInt "
     "storage_offset:SymInt layout:int"},
    {"SymInt", "|as_expr:SymExpr as_int:int"},
    {"SymFloat", "|as_expr:SymExpr as_float:float"},
    {"SymBool", "|as_expr:SymExpr as_bool:bool"},
    {"SymExpr", "expr_str:size hint:?Hint"},
    {"Hint", "|as_int:int as_bool:bool as_float:float"},
    {"Signature", "input_specs:*InputSpec output_specs:*OutputSpec"},
    {"InputSpec",
     "|user_input:User parameter:Parameter buffer:Buffer "
     "tensor_constant:TensorConstant custom_obj:CustomInput token:Token "
     "constant_input:ConstantInput"},
    {"OutputSpec",
     "|user_output:User loss_output:Token buffer_mutation:BufferMutation "
     "gradient_to_parameter:Parameter gradient_to_user_input:OfUserInput "
     "user_input_mutation:OfUserInput token:Token "
     "parameter_mutation:Parameter"},
    {"User", "arg:Argument"},
    {"Token", "arg:Named"},
    {"Parameter", "arg:Named parameter_name:attribute"},
    {"Buffer", "arg:Named buffer_name:attribute persistent:bool"},
    {"BufferMutation", "arg:Named buffer_name:attribute"},
    {"TensorConstant", "arg:Named tensor_constant_name:attribute"},
    {"CustomInput", "arg:CustomObject custom_obj_name:text"},
    {"OfUserInput", "arg:Named user_input_name:variable"},
    {"ConstantInput", "name:input value:Constant"},
    {"Constant",
     "|as_none:bool as_int:int as_float:float as_string:plain as_bool:bool"},

    {"PayloadConfig", "config:%Payload"},
    {"Payload",
     "path_name:text is_param:bool use_pickle:bool tensor_meta:?TensorMeta"},

    // From torch/utils/_pytree.py.
    {"TreeSpec", "type:?text context:?text children_spec:*TreeSpec"},
};

struct Field {
  std::string_view name;
  std::string_view type;
};

struct Record {
  bool is_union = false;
  std::vector<Field> fields;
};

// Null if the type is a scalar.
const Record* FindRecord(std::string_view type) {
  using Records = absl::flat_hash_map<std::string_view, Record>;
  const Records& by_name = MadeOnce([] {
    Records records;
    for (auto [name, fields] : kRecords) {
      Record& record = records[name];
      record.is_union = absl::ConsumePrefix(&fields, "|");
      for (const std::string_view field : absl::StrSplit(fields, ' ')) {
        const std::string_view key = Before(field, ':');
        record.fields.push_back({key, DropPrefix(field, key.size() + 1)});
      }
    }
    return records;
  });
  const auto found = by_name.find(type);
  return found == by_name.end() ? nullptr : &found->second;
}

bool IsScalar(const JsonNode& value, std::string_view type) {
  // In Python a bool is an integer too.
  const bool is_whole = value.kind == Kind::kInteger ||
                        value.kind == Kind::kBigInteger ||
                        value.kind == Kind::kBool;
  if (type == "int") return is_whole;
  if (type == "bool") return value.kind == Kind::kBool;
  if (type != "float") return value.kind == Kind::kString;
  // torch writes these three as strings.
  return is_whole || value.kind == Kind::kFloat ||
         IsOneOf(value.text, "Infinity -Infinity NaN");
}

// The recursion is bounded by the depth of the tree.
class SchemaChecker {
 public:
  SchemaChecker(Findings& findings, ValueVisitor visit)
      : findings_(findings), visit_(visit) {}

  bool Check(const JsonNode& value, std::string_view type,
             std::string_view field) {
    if (absl::ConsumePrefix(&type, "?") && value.kind == Kind::kNull)
      return true;
    if (type.starts_with('*') || type.starts_with('%'))
      return CheckItems(value, type, field);
    const Record* const record = FindRecord(type);
    if (record == nullptr ? !IsScalar(value, type)
                          : value.kind != Kind::kObject)
      return Mistyped(value, field);
    if (record != nullptr && !CheckFields(value, *record, field)) return false;
    visit_(type, field, value);
    return true;
  }

 private:
  bool CheckItems(const JsonNode& value, std::string_view type,
                  std::string_view field) {
    if (value.kind != (type.starts_with('*') ? Kind::kArray : Kind::kObject))
      return Mistyped(value, field);
    bool fits = true;
    for (const JsonNode& item : value.items)
      fits &= Check(item, DropPrefix(type, 1), field);
    return fits;
  }

  bool CheckFields(const JsonNode& value, const Record& record,
                   std::string_view field) {
    bool fits = true;
    for (const JsonNode& member : value.items) {
      const auto known =
          std::ranges::find(record.fields, member.key, &Field::name);
      fits &= known == record.fields.end()
                  ? Report(member, field,
                           "has the unknown field " + Quote(member.key))
                  : Check(member, known->type, known->name);
    }
    if (record.is_union) {
      return value.items.size() == 1
                 ? fits
                 : Report(value, field, "must have exactly one field");
    }
    for (const auto& [name, type] : record.fields) {
      if (!type.starts_with('?') && value.Find(name) == nullptr)
        fits = Report(value, field, absl::StrCat("lacks the field ", name));
    }
    return fits;
  }

  bool Mistyped(const JsonNode& value, std::string_view field) {
    return Report(value, field, "has another type than torch.export writes");
  }

  // Returns false, as a check that has failed does.
  bool Report(const JsonNode& value, std::string_view field,
              std::string_view problem) {
    findings_.Add(rules::kProgramField, absl::StrCat(field, " ", problem),
                  {value.offset});
    return false;
  }

  Findings& findings_;
  ValueVisitor visit_;
};

}  // namespace

bool CheckSchema(const JsonNode& root, std::string_view type,
                 Findings& findings, ValueVisitor visit) {
  return SchemaChecker(findings, visit).Check(root, type, type);
}

}  // namespace tensorgate::torch_export
