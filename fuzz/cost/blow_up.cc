#include "fuzz/cost/blow_up.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "fuzz/recipe.h"
#include "parsers/pickle/instruction.h"
#include "tests/archive/zip_builder.h"

namespace tensorgate::fuzz {
namespace {

// No step makes more than this.
constexpr size_t kMostBytes = 96 << 10;

struct Step {
  uint8_t kind;
  // A file, a place or an instruction, modulo their number.
  uint16_t place;
  uint8_t detail;
  size_t count;
};

Step TakeStep(Recipe& recipe) {
  Step step{recipe.Take(), recipe.Take<uint16_t>(), recipe.Take()};
  // Smaller counts cost nothing, whatever they multiply.
  step.count = size_t{256} << recipe.Take() % 8;
  step.count += step.count * recipe.Take() / 256;
  return step;
}

std::string Repeated(std::string_view piece, size_t count) {
  std::string all;
  for (; count > 0 && !piece.empty() && all.size() < kMostBytes; --count)
    all += piece;
  return all;
}

// Each with the offset at which it ends.
std::vector<std::pair<pickle::Instruction, size_t>> InstructionsOf(
    std::string_view file) {
  constexpr size_t kMost = 2000;
  std::vector<std::pair<pickle::Instruction, size_t>> program;
  Cursor in(AsBytes(file));
  for (pickle::Instruction next;
       program.size() < kMost &&
       pickle::ReadInstruction(in, /*skim=*/false, next).ok() && !next.cut;)
    program.emplace_back(next, in.offset());
  return program;
}

class Builder {
 public:
  explicit Builder(std::string_view seed)
      : is_checkpoint_(seed.starts_with('\x80')) {
    constexpr size_t kMostFiles = 32;
    for (const auto& [name, bytes] : FilesOfBundle(seed)) {
      if (files_.size() < kMostFiles)
        files_.push_back(
            {std::string(name.substr(0, 100)), std::string(bytes)});
    }
  }

  void Apply(const Step& step) {
    File& file = files_[step.place % files_.size()];
    switch (step.kind % 8) {
      case 0:
        return RepeatRun(step);
      case 1:
        return ShareValue(step);
      case 2:
        return LengthenText(step);
      case 3:
        file.empty_blocks = step.count;
        return;
      case 4:
        file.bytes.append(step.count, '\0');
        return;
      case 5:
        spellings_ = step.count / 8;
        return;
      case 6:
        out_.low_memory_bytes = step.count * 32;
        return;
      default:
        file.flaw = static_cast<Flaw>(step.detail % 4);
    }
  }

  BlownUp Finish() && {
    if (is_checkpoint_) files_ = {{.bytes = Zipped()}};
    for (size_t i = 1; i < files_.size(); ++i)
      out_.bundle.siblings.Add(files_[i].name,
                               Keep(std::move(files_[i].bytes)));
    out_.bundle.main = {.path = "model",
                        .source = Keep(std::move(files_[0].bytes))};
    if (spellings_ > 0) NameItOften();
    return std::move(out_);
  }

 private:
  enum class Flaw : uint8_t { kNone, kWrongCrc, kNoCrc, kShortStream };

  struct File {
    std::string name;
    std::string bytes;
    // Before the data, in its deflate stream.
    size_t empty_blocks = 0;
    Flaw flaw = Flaw::kNone;
  };

  void RepeatRun(const Step& step) {
    std::string& bytes = files_[0].bytes;
    const size_t at = step.place % (bytes.size() + 1);
    bytes.insert(at, Repeated(bytes.substr(at, step.detail), step.count));
  }

  // The result of a call becomes a list that holds it many times.
  void ShareValue(const Step& step) {
    std::vector<size_t> ends;
    for (const auto& [instruction, end] : InstructionsOf(files_[0].bytes)) {
      if (instruction.opcode == pickle::Opcode::kReduce || step.detail % 8 == 0)
        ends.push_back(end);
    }
    if (ends.empty()) return;
    files_[0].bytes.insert(
        ends[step.place % ends.size()],
        absl::StrCat("q\xFF"
                     "0(",
                     Repeated("h\xFF", step.count / 8), "l"));
  }

  void LengthenText(const Step& step) {
    auto texts = InstructionsOf(files_[0].bytes);
    std::erase_if(texts, [](const auto& each) {
      return each.first.opcode != pickle::Opcode::kBinUnicode;
    });
    if (texts.empty()) return;
    const auto& [old, end] = texts[step.place % texts.size()];
    const std::string text = std::string(old.text).append(
        step.count, static_cast<char>(step.detail % 128));
    files_[0].bytes.replace(
        old.offset, end - old.offset,
        absl::StrCat("X", test::LittleEndian(text.size(), 4), text));
  }

  std::string Zipped() const {
    constexpr std::string_view kEmptyBlock("\0\0\0\xFF\xFF", 5);
    std::vector<test::ZipEntry> entries;
    entries.reserve(files_.size());
    for (const File& file : files_) {
      entries.push_back(
          {.name = "m/" + (entries.empty() ? "data.pkl" : file.name),
           .data = file.bytes,
           .deflate = true,
           .payload = Repeated(kEmptyBlock, file.empty_blocks) +
                      test::Deflate(file.bytes)});
      if (file.flaw == Flaw::kWrongCrc) entries.back().crc = 1;
      if (file.flaw == Flaw::kShortStream)
        entries.back().size = file.bytes.size() + 1;
    }
    // PyTorch leaves out the CRCs of all members or of none.
    if (std::ranges::count(files_, Flaw::kNoCrc, &File::flaw) > 0) {
      for (test::ZipEntry& entry : entries) entry.crc = 0;
    }
    return test::BuildZip(entries).bytes;
  }

  // Makes the model a shard, which an index spells in many ways.
  void NameItOften() {
    const std::shared_ptr<const Source> shard = out_.bundle.main.source;
    out_.bundle.siblings.Add("s", shard);
    std::string index = R"({"weight_map":{)";
    for (size_t number = 1; number <= spellings_; ++number) {
      std::string name = "./";
      for (size_t bits = number; bits > 0; bits /= 2)
        name += bits % 2 == 0 ? "/" : "./";
      out_.bundle.siblings.Add(name += "s", shard);
      out_.bundle.siblings.Add(name.substr(2), shard);
      absl::StrAppend(&index, "\"", number, "\":\"", name,
                      number < spellings_ ? "\"," : "\"}}");
    }
    out_.bundle.main = {.path = "model.index.json",
                        .source = Keep(std::move(index))};
  }

  std::shared_ptr<const Source> Keep(std::string bytes) {
    out_.bytes += bytes.size();
    const auto owner = std::make_shared<const std::string>(std::move(bytes));
    return std::make_shared<MemorySource>(AsBytes(*owner), owner);
  }

  const bool is_checkpoint_;
  std::vector<File> files_;
  size_t spellings_ = 0;
  BlownUp out_;
};

}  // namespace

BlownUp BlowUp(std::string_view input) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(input, absl::MaxSplits(kStepsMarker, 1));
  Builder builder(parts.first);
  Recipe recipe(AsBytes(parts.second.substr(0, kMostSteps * kStepBytes)));
  while (!recipe.at_end()) builder.Apply(TakeStep(recipe));
  return std::move(builder).Finish();
}

}  // namespace tensorgate::fuzz
