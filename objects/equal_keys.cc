#include "objects/equal_keys.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "absl/strings/ascii.h"
#include "base/slice.h"
#include "objects/contents.h"
#include "objects/numpy_values.h"
#include "objects/values.h"

namespace tensorgate::objects {
namespace {

// A hash that is the same for keys that are equal in Python, and seldom for
// others. Empty if we cannot tell what the key may equal.
using Fingerprint = std::optional<size_t>;

// ContentsOf() has already merged equal keys of these kinds.
bool IsPlain(Ref key) {
  return key.is_text() ||
         (key.kind() <= Kind::kFloat && !key.is(Kind::kBigInt));
}

// A whole number goes by its low 64 bits, whatever its type.
size_t FingerprintOfWhole(uint64_t low_bits) { return absl::HashOf(low_bits); }

size_t FingerprintOfReal(double value) {
  if (!std::isfinite(value) || value != std::trunc(value))
    return absl::HashOf(value);
  const auto low_bits =
      static_cast<uint64_t>(std::fmod(std::abs(value), 0x1p64));
  return FingerprintOfWhole(value < 0 ? 0 - low_bits : low_bits);
}

Fingerprint FingerprintOfScalar(const Value& value) {
  if (const auto* text = value.get<std::string>()) return absl::HashOf(*text);
  if (const auto* real = value.get<double>()) return FingerprintOfReal(*real);
  if (const auto* flag = value.get<bool>()) return FingerprintOfWhole(*flag);
  if (const auto* whole = value.get<int64_t>())
    return FingerprintOfWhole(*whole);
  if (const auto* whole = value.get<uint64_t>())
    return FingerprintOfWhole(*whole);
  return std::nullopt;
}

class Fingerprinter {
 public:
  Fingerprinter(const Checkpoint& checkpoint, uint64_t& steps_left)
      : checkpoint_(checkpoint),
        graph_(checkpoint.graph()),
        steps_left_(steps_left) {}

  Fingerprint Of(Ref key, int depth = 0) {
    constexpr int kMaxDepth = 16;
    key = checkpoint_.meanings().WithoutSize(checkpoint_.Resolve(key));
    if (depth > kMaxDepth || !Spend(1 + graph_.Text(key).size() / 8))
      return std::nullopt;
    if (const std::optional<int64_t> whole = graph_.Int(key))
      return FingerprintOfWhole(*whole);
    if (key.is_text()) return absl::HashOf(graph_.Text(key));
    if (key.is_blob()) return OfBytes(key);
    if (key.is_container())
      return OfItems(graph_.Items(key), key.is(Kind::kTuple), depth);
    switch (key.kind()) {
      case Kind::kFloat:
        return FingerprintOfReal(graph_.Float(key));
      case Kind::kBigInt:
        return OfBigInt(graph_.blobs[key.index()]);
      case Kind::kGlobal:
        return OfGlobal(key);
      case Kind::kCall:
        return OfCall(key, depth);
      default:
        return absl::HashOf(key.kind(), 0);
    }
  }

 private:
  bool Spend(uint64_t steps) {
    steps_left_ -= std::min(steps, steps_left_);
    return steps_left_ > 0;
  }

  static Fingerprint OfBigInt(const pickle::Blob& blob) {
    uint64_t low_bits = 0;
    if (blob.held.size() < sizeof(low_bits)) return std::nullopt;
    std::memcpy(&low_bits, blob.held.data(), sizeof(low_bits));
    return FingerprintOfWhole(low_bits);
  }

  Fingerprint OfBytes(Ref key) {
    const std::optional<std::string> bytes = ShortBytes(checkpoint_, key);
    if (!bytes || !Spend(bytes->size() / 8)) return std::nullopt;
    return absl::HashOf(*bytes);
  }

  // A dtype has several names.
  Fingerprint OfGlobal(Ref key) const {
    const pickle::Symbol& symbol = checkpoint_.meanings().SymbolOf(key);
    if (symbol.role == Role::kUnlisted) return absl::HashOf(key);
    return absl::HashOf(symbol.role, symbol.element);
  }

  Fingerprint OfItems(std::span<const Ref> items, bool is_ordered, int depth) {
    std::vector<size_t> fingerprints;
    for (const Ref item : items) {
      const Fingerprint fingerprint = Of(item, depth + 1);
      if (!fingerprint) return std::nullopt;
      fingerprints.push_back(*fingerprint);
    }
    if (!is_ordered) {
      std::ranges::sort(fingerprints);
      fingerprints.erase(std::ranges::unique(fingerprints).begin(),
                         fingerprints.end());
    }
    return absl::HashOf(is_ordered, fingerprints);
  }

  // Paths drop "." and doubled slashes, and on Windows they ignore case.
  Fingerprint OfSpelling(Role role, Ref key) {
    std::string text =
        absl::AsciiStrToLower(ToText(PlainValue(checkpoint_, key)));
    if (!Spend(text.size() + checkpoint_.meanings().Arguments(key).size()))
      return std::nullopt;
    std::erase_if(text,
                  [](char c) { return c == '/' || c == '\\' || c == '.'; });
    return absl::HashOf(role, text);
  }

  bool HasLaterRoot(std::span<const Ref> parts) const {
    return std::ranges::any_of(DropPrefix(parts, 1), [&](Ref part) {
      const std::string_view text = graph_.Text(part);
      return text.starts_with('/') || text.starts_with('\\') ||
             Prefix(text, 2).ends_with(':');
    });
  }

  Fingerprint OfCall(Ref key, int depth) {
    if (IsOpaque(checkpoint_, key) || IsTensor(checkpoint_, key))
      return absl::HashOf(key);
    const std::span<const Ref> args = checkpoint_.meanings().Arguments(key);
    switch (const Role role = checkpoint_.meanings().MadeBy(key)) {
      case Role::kEncode:
      case Role::kBytes:
        return OfBytes(key);
      case Role::kVersion:
        return Of(ItemAt(args, 0), depth + 1);
      case Role::kComplex:
        return Of(ItemAt(args, 1), depth + 1) == FingerprintOfWhole(0)
                   ? Of(ItemAt(args, 0), depth + 1)
                   : OfItems(args, /*is_ordered=*/true, depth);
      case Role::kFrozenSet:
        return OfItems(graph_.Items(ItemAt(args, 0)),
                       /*is_ordered=*/false, depth);
      case Role::kScalar: {
        const std::optional<Value> value =
            OfBytes(ItemAt(args, 1))
                ? ScalarValue(checkpoint_, ItemAt(args, 0), ItemAt(args, 1))
                : std::nullopt;
        return value ? FingerprintOfScalar(*value) : std::nullopt;
      }
      case Role::kDateTime:
      case Role::kDate:
        // With a time zone, one moment has many spellings.
        return args.size() == 1 ? OfSpelling(role, key) : absl::HashOf(role);
      case Role::kPath:
        // An absolute part drops those before it.
        if (!Spend(args.size()) || HasLaterRoot(args)) return std::nullopt;
        return OfSpelling(role, key);
      case Role::kDevice:
        return OfSpelling(role, key);
      default:
        return absl::HashOf(role);
    }
  }

  const Checkpoint& checkpoint_;
  const pickle::Graph& graph_;
  uint64_t& steps_left_;
};

}  // namespace

bool MayHaveEqualKeys(const Checkpoint& checkpoint,
                      std::span<const Child> children, uint64_t& steps_left) {
  if (children.size() < 2 ||
      std::ranges::all_of(children, IsPlain, &Child::key))
    return false;
  Fingerprinter fingerprinter(checkpoint, steps_left);
  absl::flat_hash_map<size_t, bool> is_plain_by_fingerprint;
  for (const Child& child : children) {
    if (child.step != Child::Step::kKey) continue;
    const Fingerprint fingerprint = fingerprinter.Of(child.key);
    if (!fingerprint) return true;
    const auto [first, is_new] =
        is_plain_by_fingerprint.try_emplace(*fingerprint, IsPlain(child.key));
    if (!is_new && !(first->second && IsPlain(child.key))) return true;
  }
  return false;
}

}  // namespace tensorgate::objects
