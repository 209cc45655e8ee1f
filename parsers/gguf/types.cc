#include "parsers/gguf/types.h"

#include <array>
#include <utility>

namespace tensorgate {
namespace {

using enum DType;

// The ids are those of `enum ggml_type`. Forks of ggml assign others.
constexpr std::pair<uint32_t, DType> kLiveTypes[] = {
    {0, kF32},     {1, kF16},      {2, kQ4_0},   {3, kQ4_1},    {6, kQ5_0},
    {7, kQ5_1},    {8, kQ8_0},     {9, kQ8_1},   {10, kQ2_K},   {11, kQ3_K},
    {12, kQ4_K},   {13, kQ5_K},    {14, kQ6_K},  {15, kQ8_K},   {16, kIQ2_XXS},
    {17, kIQ2_XS}, {18, kIQ3_XXS}, {19, kIQ1_S}, {20, kIQ4_NL}, {21, kIQ3_S},
    {22, kIQ2_S},  {23, kIQ4_XS},  {24, kI8},    {25, kI16},    {26, kI32},
    {27, kI64},    {28, kF64},     {29, kIQ1_M}, {30, kBF16},   {34, kTQ1_0},
    {35, kTQ2_0},  {39, kMXFP4},   {40, kNVFP4}, {41, kQ1_0},   {42, kQ2_0}};

constexpr std::pair<uint32_t, std::string_view> kRetiredTypes[] = {
    {4, "Q4_2"},        {5, "Q4_3"},       {31, "Q4_0_4_4"},
    {32, "Q4_0_4_8"},   {33, "Q4_0_8_8"},  {36, "IQ4_NL_4_4"},
    {37, "IQ4_NL_4_8"}, {38, "IQ4_NL_8_8"}};

struct ValueType {
  std::string_view name;
  uint64_t size;
};

// Indexed by GgufType.
constexpr auto kValueTypes = std::to_array<ValueType>({{"uint8", 1},
                                                       {"int8", 1},
                                                       {"uint16", 2},
                                                       {"int16", 2},
                                                       {"uint32", 4},
                                                       {"int32", 4},
                                                       {"float32", 4},
                                                       {"bool", 1},
                                                       {"string", 0},
                                                       {"array", 0},
                                                       {"uint64", 8},
                                                       {"int64", 8},
                                                       {"float64", 8}});

}  // namespace

DType DTypeOfGgmlId(uint32_t id) {
  for (const auto& [live_id, dtype] : kLiveTypes) {
    if (live_id == id) return dtype;
  }
  return kUnknown;
}

std::string_view RetiredGgmlName(uint32_t id) {
  for (const auto& [retired_id, name] : kRetiredTypes) {
    if (retired_id == id) return name;
  }
  return {};
}

std::string_view Name(GgufType type) {
  return kValueTypes[static_cast<size_t>(type)].name;
}

uint64_t FixedSize(GgufType type) {
  return kValueTypes[static_cast<size_t>(type)].size;
}

}  // namespace tensorgate
