// Finds the arrays of a model. The walk enters every message, whatever it is
// for, so that no array can lie where nobody looks. Only the names depend on
// the place. A name is a path, to which each field on the way may add a step:
//
//   an operation, a constant layer   its output    dense_weight
//   another layer                    its name      conv1/bias
//   an entry of a map                its key       dense_weight/lut
//   a stage, function or opset       its name, if several of them have arrays
//   a mere wrapper                   nothing
//   any other field                  its name, and its index if it repeats
#include "parsers/coreml/arrays.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/one_of.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"

namespace tensorgate::coreml {
namespace {

using Kind = ArrayClaim::Kind;

// Models that keep their parameters as records that refer to each other, or in
// a format of their own.
bool IsRecord(std::string_view type) {
  return IsOneOf(type, {"TreeEnsembleParameters", "SparseSupportVectors",
                        "BayesianProbitRegressor", "ItemSimilarityRecommender",
                        "SerializedModel"});
}

bool IsScope(std::string_view field) {
  return IsOneOf(field, {"models", "functions", "block_specializations"});
}

bool IsWrapper(Message parent, const Field& field) {
  const std::string_view name = field.spec->name;
  if (name == "arguments") {
    return &field == parent.Find(name) && field.next_repeat() == nullptr;
  }
  if (name == "data") return true;  // Of a constant layer.
  if (name == "value" || name == "immediateValue" || name == "pipeline")
    return true;
  return field.spec->is(protobuf::kOneOf) &&
         (parent.type() == "Model" || parent.type() == "NeuralNetworkLayer");
}

// Empty if the message has no name of its own.
std::string_view OwnName(Message message) {
  if (message.type() == "MILSpec.Operation")
    return message.At("outputs").Text("name");
  if (message.type() == "NeuralNetworkLayer") {
    return message.Text(
        message.ChoiceName().starts_with("loadConstant") ? "output" : "name");
  }
  const bool is_map_entry = message.type().starts_with("MILSpec.") &&
                            message.type().ends_with("Entry");
  return is_map_entry ? message.Text("key") : "";
}

// What `field`, the value number `index` of its kind, adds to a name.
std::string Step(Message parent, const Field& field, uint64_t index) {
  if (IsWrapper(parent, field)) return "";
  if (field.spec->message != nullptr) {
    const std::string_view own = OwnName(Message(&field));
    const bool is_constant = own == "val" &&
                             parent.type() == "MILSpec.Operation" &&
                             parent.Text("type") == "const";
    if (is_constant) return "";
    if (!own.empty()) return std::string(own);
    if (field.spec->is(protobuf::kRepeated))
      return absl::StrCat(field.spec->name, ".", index);
  }
  return std::string(field.spec->name);
}

class Lister {
 public:
  explicit Lister(Budget& budget) : budget_(budget) {}

  absl::Status Visit(Message message) {
    if (message.HasUnknownFields())
      RETURN_IF_ERROR(Add(Kind::kUnknownFields, message.field(), "unknown"));
    const std::string_view type = message.type();
    if (IsRecord(type)) return Add(Kind::kUnread, message.field());
    if (type == "MILSpec.Value") RETURN_IF_ERROR(AddValue(message));
    if (type == "WeightParams")
      RETURN_IF_ERROR(Add(Kind::kWeights, message.field()));
    if (type == "MILSpec.Block") block_path_size_ = Path().size();
    const Message outer_layer = layer_;
    if (type == "NeuralNetworkLayer") layer_ = Message(message.Choice());
    const protobuf::FieldSpec* previous = nullptr;
    for (const Field& field : message.field().fields()) {
      if (std::exchange(previous, field.spec) == field.spec) continue;
      if (field.spec->message == nullptr) {
        if (field.spec->is(protobuf::kPayload))
          RETURN_IF_ERROR(AddPayload(message, field));
      } else if (field.spec->is(protobuf::kRepeated)) {
        RETURN_IF_ERROR(VisitRepeats(message, field));
      } else {
        levels_.push_back({message, &field});
        RETURN_IF_ERROR(Visit(Message(&field)));
        Leave();
      }
    }
    layer_ = outer_layer;
    return absl::OkStatus();
  }

  std::vector<ArrayClaim> Finish() && { return std::move(arrays_); }

 private:
  // A message that the walk is in.
  struct Level {
    Message parent;
    const Field* field;
    // The name that a pipeline gives its stage, if any.
    const Field* label = nullptr;
    uint64_t index = 0;
    // Where its step starts in the path, once it is spelled.
    size_t start = 0;
  };

  // Visits the messages of one field, from `first` on. This and the other rare
  // steps are not inlined, so that the many plain messages pass quickly.
  [[gnu::noinline]] absl::Status VisitRepeats(Message parent,
                                              const Field& first) {
    if (first.spec->name == "blocks") return VisitInnerBlocks(parent);
    const size_t first_array = arrays_.size();
    const Field* label =
        first.spec->name == "models" ? parent.Find("names") : nullptr;
    uint64_t index = 0;
    uint64_t scopes_with_arrays = 0;
    size_t scope_start = 0;
    size_t scope_size = 0;
    for (const Field* field = &first; field != nullptr;
         field = field->next_repeat()) {
      const uint64_t named_before = named_;
      levels_.push_back({parent, field, label, index++});
      RETURN_IF_ERROR(Visit(Message(field)));
      if (named_ != named_before) {
        ++scopes_with_arrays;
        scope_start = levels_.back().start;
        scope_size = path_.size() - scope_start;
      }
      Leave();
      if (label != nullptr) label = label->next_repeat();
    }
    if (scopes_with_arrays != 1 || !IsScope(first.spec->name))
      return absl::OkStatus();
    return DropStep(first_array, scope_start, scope_size);
  }

  // A function's variables have one name space, so the operation around a block
  // is no part of their names.
  absl::Status VisitInnerBlocks(Message operation) {
    const std::string step(DropPrefix(Path(), block_path_size_));
    path_.resize(block_path_size_);
    for (const Field& block : operation.All("blocks"))
      RETURN_IF_ERROR(Visit(Message(&block)));
    path_ += step;
    return absl::OkStatus();
  }

  // Takes a step out of the names of the arrays from number `first` on, unless
  // nothing follows it.
  absl::Status DropStep(size_t first, size_t position, size_t size) {
    constexpr uint64_t kWorkPerName = 64;
    for (size_t index = first; index < arrays_.size(); ++index) {
      std::string& name = arrays_[index].name;
      RETURN_IF_ERROR(ChargeWork(kWorkPerName + name.size()));
      if (name.size() > position + size) name.erase(position, size);
    }
    return absl::OkStatus();
  }

  // Most messages hold no array, so their steps are spelled only on demand.
  [[gnu::noinline]] const std::string& Path() {
    for (; spelled_ < levels_.size(); ++spelled_) {
      Level& level = levels_[spelled_];
      level.start = path_.size();
      path_ += level.label != nullptr
                   ? std::string(level.label->text())
                   : Step(level.parent, *level.field, level.index);
      if (path_.size() > level.start) path_ += '/';
    }
    return path_;
  }

  void Leave() {
    if (spelled_ == levels_.size()) {
      path_.resize(levels_.back().start);
      --spelled_;
    }
    levels_.pop_back();
  }

  [[gnu::noinline]] absl::Status AddPayload(Message parent,
                                            const Field& field) {
    // The payloads of a Value and of WeightParams belong to those. A scaling
    // factor is a setting of its layer.
    if (parent.type() == "WeightParams" ||
        parent.type().starts_with("MILSpec.") ||
        field.spec->name == "fractionalScalingFactor")
      return absl::OkStatus();
    return Add(field.spec->type == protobuf::Type::kBytes ? Kind::kUnread
                                                          : Kind::kNumbers,
               field, Step(parent, field, 0));
  }

  [[gnu::noinline]] absl::Status AddValue(Message value) {
    const Message tensor = value.At("type").At("tensorType");
    const Message immediate = value.At("immediateValue");
    if (!tensor && immediate && !immediate.At("tensor"))
      return absl::OkStatus();  // A list, a tuple or a dictionary.
    // A lone I64 in a list is a class label, and there may be thousands.
    const bool is_label = value.field().spec->is(protobuf::kRepeated) &&
                          tensor.Find("dimensions") == nullptr &&
                          immediate.At("tensor").At("longInts");
    if (tensor && immediate &&
        (is_label || immediate.At("tensor").At("strings"))) {
      return budget_.Append(arrays_, ArrayClaim{Kind::kValue, &value.field()},
                            "memory for arrays");
    }
    return Add(Kind::kValue, value.field());
  }

  [[gnu::noinline]] absl::Status Add(Kind kind, const Field& field,
                                     std::string_view step = "") {
    RETURN_IF_ERROR(
        budget_.Charge(Path().size() + step.size(), "memory for names"));
    std::string name = absl::StrCat(path_, step);
    if (step.empty() && !name.empty()) name.pop_back();  // The slash.
    if (name.empty()) name = field.spec->name;
    ++named_;
    return budget_.Append(arrays_,
                          ArrayClaim{kind, &field, std::move(name), layer_},
                          "memory for arrays");
  }

  Budget& budget_;
  std::vector<ArrayClaim> arrays_;
  uint64_t named_ = 0;
  std::vector<Level> levels_;
  // The steps of this many levels, each with a slash after it.
  size_t spelled_ = 0;
  std::string path_;
  size_t block_path_size_ = 0;
  Message layer_;
};

}  // namespace

absl::StatusOr<std::vector<ArrayClaim>> ListArrays(Message model,
                                                   Budget& budget) {
  Lister lister(budget);
  RETURN_IF_ERROR(lister.Visit(model));
  return std::move(lister).Finish();
}

}  // namespace tensorgate::coreml
