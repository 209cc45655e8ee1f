// The read path on its own, over storages and layouts that no format is needed
// for.
#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <utility>

#include "base/checked.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "kernels/crc32.h"
#include "loaders/load_context.h"
#include "model/gather.h"
#include "rapidcheck.h"
#include "rapidcheck/gtest.h"
#include "tests/support/support.h"

namespace tensorgate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Stands in for a decompressor: the same bytes, but only in order.
class InOrder final : public ByteStream {
 public:
  explicit InOrder(const Source& source) : source_(source) {}
  absl::Status Read(MutableByteSpan out) override {
    return source_.ReadAt(std::exchange(next_, next_ + out.size()), out);
  }

 private:
  const Source& source_;
  uint64_t next_ = 0;
};

struct Stored {
  std::optional<uint32_t> crc32;
  bool encoded = false;
  Limits limits;
};

absl::StatusOr<Tensor> View(std::string bytes, const Layout& layout,
                            const Stored& stored = {}) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  const OpenOptions options{.limits = stored.limits, .threads = 2};
  const LoadMode mode;
  const MemoryResolver resolver;
  Budget budget(options.limits);
  Findings findings;
  LoadContext context({options, budget, findings}, mode, resolver);
  context.WithMainFile(
      {"file", std::make_shared<MemorySource>(AsBytes(*owner), owner)},
      [&](const Input& input) {
        Storage* storage =
            Must(context.model().AddStorage(input, 0, owner->size()));
        storage->name = "data/0";
        storage->crc32 = stored.crc32;
        if (stored.encoded)
          storage->decoder = [](const Source& source) {
            return std::make_unique<InOrder>(source);
          };
        return context.model().AddTensor({"t", layout, storage});
      });
  const absl::StatusOr<Model> model = std::move(context).Finish().model;
  if (!model.ok()) return model.status();
  return model->Find("t");
}

std::string Noise(size_t size) {
  std::vector<uint64_t> words(size / 8 + 1);
  std::ranges::generate(words, std::mt19937_64(size));
  return Pack(words).substr(0, size);
}

std::string Streamed(const Tensor& tensor, DType dtype) {
  StringSink sink;
  Must(tensor.WriteTo(sink, dtype));
  return sink.contents();
}

std::string IndexNaively(const std::string& storage, const Layout& layout) {
  const size_t width = Info(layout.dtype).block_bytes;
  std::string out;
  for (uint64_t element = 0; element < Product(layout.shape).Saturated();
       ++element) {
    uint64_t at = layout.byte_offset;
    for (uint64_t rest = element, axis = layout.shape.size(); axis-- > 0;
         rest /= layout.shape[axis]) {
      at += rest % layout.shape[axis] * layout.strides[axis] * width;
    }
    out.append(storage, at, width);
  }
  return out;
}

uint64_t Below(uint64_t bound) {
  return *rc::gen::resize(rc::kNominalSize,
                          rc::gen::inRange<uint64_t>(0, bound));
}

Layout AnyLayout() {
  Layout layout{.dtype = *rc::gen::element(DType::kU8, DType::kF16, DType::kI32,
                                           DType::kF64, DType::kC128),
                .byte_offset = Below(9)};
  for (uint64_t rank = Below(5), axis = 0; axis < rank; ++axis) {
    layout.shape.push_back(Below(rank <= 2 ? 40 : 7));
    layout.strides.push_back(
        *rc::gen::element<uint64_t>(0, 1, 1, 1 + Below(50), 1 + Below(3000)));
  }
  return layout;
}

RC_GTEST_PROP(GatherTest, EqualsNaiveIndexingByEveryRoute, (bool encoded)) {
  const Layout layout = AnyLayout();
  const std::string storage = Noise(layout.byte_offset + *ExtentBytes(layout));
  const std::string expected = IndexNaively(storage, layout);
  const Tensor tensor = Must(View(
      storage, layout, {.crc32 = Crc32(AsBytes(storage)), .encoded = encoded}));
  RC_ASSERT(ReadBytes(tensor) == expected);
  RC_ASSERT(Streamed(tensor, layout.dtype) == expected);
  if (IsContiguous(layout)) return;
  std::string banded(expected.size(), '\0');
  const MemorySource source(AsBytes(storage));
  Must(GatherInBands(source, layout.byte_offset, layout, 1, Below(300))
           ->Read({reinterpret_cast<uint8_t*>(banded.data()), banded.size()}));
  RC_ASSERT(banded == expected);
  RC_ASSERT(RuleId(View(storage.substr(1), layout).status()) == "view-bounds");
}

RC_GTEST_PROP(SliceTest, EqualsNaiveIndexing, ()) {
  Layout layout = AnyLayout();
  RC_PRE(!layout.shape.empty());
  const std::string storage = Noise(layout.byte_offset + *ExtentBytes(layout));
  const Tensor whole = Must(View(storage, layout));
  const uint64_t axis = Below(layout.shape.size());
  const uint64_t start = Below(layout.shape[axis] + 1);
  const uint64_t step = 1 + Below(3);
  const uint64_t most = (layout.shape[axis] - start + step - 1) / step;
  RC_ASSERT(!whole.Slice(axis, start, most + 1, step).ok());
  layout.byte_offset +=
      start * layout.strides[axis] * Info(layout.dtype).block_bytes;
  layout.shape[axis] = Below(most + 1);
  layout.strides[axis] *= step;
  RC_ASSERT(
      ReadBytes(Must(whole.Slice(axis, start, layout.shape[axis], step))) ==
      IndexNaively(storage, layout));
}

TEST(GatherTest, TransposesAMatrixLargerThanItsWindow) {
  const Layout layout{
      .dtype = DType::kF64, .shape = {1031, 523}, .strides = {1, 1031}};
  const std::string storage = Noise(1031 * 523 * 8);
  const Tensor tensor = Must(View(storage, layout));
  EXPECT_TRUE(ReadBytes(tensor) == IndexNaively(storage, layout));
  const std::optional<Tensor> twin = tensor.Transposed();
  ASSERT_TRUE(twin);
  EXPECT_THAT(twin->shape(), ElementsAre(523, 1031));
  EXPECT_TRUE(ReadBytes(*twin) == storage);
  EXPECT_FALSE(twin->Transposed());
  EXPECT_FALSE(Must(tensor.Slice(0, 0, 9)).Transposed())
      << "its transpose would need gathering too";
}

TEST(GatherTest, TransposesWholeTilesAndTheirEdgesAtEveryWidth) {
  const Layout layouts[] = {
      {.dtype = DType::kU8, .shape = {259, 131}, .strides = {1, 300}},
      {.dtype = DType::kF16, .shape = {128, 2, 65}, .strides = {1, 9000, 128}},
      {.dtype = DType::kF32, .shape = {67, 64}, .strides = {1, 67}},
      // Large and aligned enough for streaming stores.
      {.dtype = DType::kF64, .shape = {1040, 1032}, .strides = {1, 1040}},
  };
  for (const Layout& layout : layouts) {
    const std::string storage = Noise(*ExtentBytes(layout));
    EXPECT_TRUE(ReadBytes(Must(View(storage, layout))) ==
                IndexNaively(storage, layout))
        << Name(layout.dtype);
  }
}

TEST(NormalizeTest, SwapsNegatesConjugatesAndMakesBoolsZeroOrOne) {
  const struct {
    Layout layout;
    std::string stored;
    std::string read;
  } cases[] = {
      {{.dtype = DType::kI32, .big_endian = true}, "abcd", "dcba"},
      {{.dtype = DType::kC64, .big_endian = true}, "abcdefgh", "dcbahgfe"},
      {{.dtype = DType::kF32, .negated = true},
       Pack<float>({0}),
       Pack<float>({-0.0F})},
      {{.dtype = DType::kI16, .big_endian = true, .negated = true},
       Pack<uint8_t>({1, 2}),
       Pack<int16_t>({-258})},
      {{.dtype = DType::kC128, .conjugated = true},
       Pack<double>({1, 2}),
       Pack<double>({1, -2})},
      {{.dtype = DType::kC64, .negated = true, .conjugated = true},
       Pack<float>({1, 2}),
       Pack<float>({-1, 2})},
      {{.dtype = DType::kF8E4M3Fnuz, .negated = true, .shape = {3}},
       Pack<uint8_t>({0, 0x80, 1}),
       Pack<uint8_t>({0, 0x80, 0x81})},
      {{.dtype = DType::kBool, .shape = {3}},
       Pack<uint8_t>({0, 1, 200}),
       Pack<uint8_t>({0, 1, 1})},
  };
  for (const auto& c : cases)
    EXPECT_EQ(ReadBytes(Must(View(c.stored, c.layout))), c.read)
        << Name(c.layout.dtype);
}

TEST(CrcTest, OnlyAReadOfTheWholeStorageVerifiesIt) {
  const std::string storage = Noise(2 * kPartBytes + 12);
  const uint64_t count = storage.size() / 4;
  for (const bool encoded : {false, true}) {
    const Layout layout{.dtype = DType::kF32, .shape = {count}};
    const uint32_t crc = Crc32(AsBytes(storage));
    const Tensor good = Must(View(storage, layout, {crc, encoded}));
    EXPECT_EQ(RuleId(good.VerifyStorage()), "ok");
    EXPECT_TRUE(ReadBytes(good) == storage);
    EXPECT_TRUE(Pack(ReadValues<uint16_t>(good, DType::kBF16)) ==
                Streamed(good, DType::kBF16));
    const Tensor bad = Must(View(storage, layout, {crc + 1, encoded}));
    EXPECT_TRUE(absl::IsDataLoss(bad.Read().status()));
    EXPECT_THAT(bad.Read().status().message(),
                HasSubstr("file: byte 0: tensor \"t\": storage \"data/0\": "
                          "its data is corrupt"));
    StringSink sink;
    EXPECT_EQ(RuleId(bad.WriteTo(sink, DType::kF32)), "bad-crc");
    const Tensor part = Must(bad.Slice(0, 1, count - 1));
    EXPECT_TRUE(ReadBytes(part) == storage.substr(4));
    EXPECT_EQ(RuleId(part.VerifyStorage()), "bad-crc");
    const Layout transposed{
        .dtype = DType::kU8, .shape = {2, 2}, .strides = {1, 2}};
    EXPECT_EQ(
        RuleId(Must(View("abcd", transposed, {1, encoded})).Read().status()),
        "bad-crc");
  }
}

TEST(ExpansionTest, ZeroAndHugeStridesMeetTheirLimits) {
  const auto expanded = [](uint64_t count) {
    return Must(View("x",
                     {.dtype = DType::kU8, .shape = {count}, .strides = {0}},
                     {.limits = {.max_expanded_bytes = 100}}));
  };
  EXPECT_EQ(ReadBytes(expanded(132)), std::string(132, 'x'));
  EXPECT_EQ(RuleId(expanded(133).Read().status()), "over-limit");
  EXPECT_EQ(RuleId(View("x", {.dtype = DType::kF32,
                              .shape = {3},
                              .strides = {uint64_t{1} << 62}})
                       .status()),
            "shape-overflow");
}

}  // namespace

}  // namespace tensorgate::test
