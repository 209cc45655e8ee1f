#include "loaders/unread/formats.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "loaders/archive.h"
#include "loaders/members.h"

namespace tensorgate {
namespace {

template <const std::string_view& kWhat>
absl::Status Refuse(LoadContext& /*context*/, const Input& /*input*/) {
  return Fault(rules::kUnsupportedFormat,
               absl::StrCat("tensorgate does not read ", kWhat));
}

bool HasAt(const Source& source, uint64_t offset, std::string_view magic) {
  std::array<uint8_t, 8> buffer;
  const MutableByteSpan bytes = Prefix(buffer, magic.size());
  return (CheckedU64(offset) + magic.size()).AtMost(source.size()) &&
         source.ReadAt(offset, bytes).ok() && AsText(bytes) == magic;
}

// The signature lies at offset 0, or after a user block at 512, 1024, 2048 and
// so on.
Match MatchHdf5(const Probe& probe) {
  for (uint64_t offset = 0; offset < probe.source.size();
       offset = std::max<uint64_t>(512, 2 * offset)) {
    if (HasAt(probe.source, offset, "\x89HDF\r\n\x1A\n")) return Match::kYes;
  }
  return Match::kNo;
}

// Moves past a protobuf field's tag and length, and gives the length's first
// byte.
std::optional<uint8_t> EnterField(Cursor& in, char tag) {
  if (!in.Consume(tag)) return std::nullopt;
  const int first = in.Peek();
  if (in.TakeWhile([](uint8_t byte) { return byte >= 0x80; }).size() > 9 ||
      !in.Skip(1, "a length").ok())
    return std::nullopt;
  return first;
}

// Schema version 1, then a meta graph that opens with its info or its graph.
bool IsSavedModel(Cursor in) {
  return in.Consume("\x08\x01") && EnterField(in, '\x12') &&
         (EnterField(in, '\x0A') || EnterField(in, '\x12'));
}

// A node with a name and then an operator's.
bool IsGraphDef(Cursor in) {
  const auto read_name = [&in](char tag) {
    const uint8_t length = EnterField(in, tag).value_or(0);
    const std::string_view name = in.ReadString(length, "a name").value_or("");
    return length < 0x80 && std::ranges::all_of(name, absl::ascii_isgraph)
               ? name
               : "";
  };
  if (!EnterField(in, '\x0A') || read_name('\x0A').empty()) return false;
  const std::string_view operation = read_name('\x12');
  return !operation.empty() && absl::ascii_isupper(operation.front()) &&
         std::ranges::all_of(operation, absl::ascii_isalnum);
}

// A checkpoint's index is a sorted table, and its data files are raw numbers.
Match MatchTensorFlow(const Probe& probe) {
  constexpr std::string_view kTableFooter = "\x57\xFB\x80\x8B\x24\x75\x47\xDB";
  const uint64_t size = probe.source.size();
  const bool is_index =
      size > kTableFooter.size() &&
      HasAt(probe.source, size - kTableFooter.size(), kTableFooter);
  return is_index || IsSavedModel(Cursor(probe.head)) ||
                 IsGraphDef(Cursor(probe.head))
             ? Match::kYes
             : Match::kIfNamedSo;
}

// A FlatBuffer starts with the offset of its root and then its identifier.
template <const std::string_view& kIdentifier>
Match MatchFlatBuffer(const Probe& probe) {
  Cursor in(probe.head);
  const uint32_t root = in.Read<uint32_t>("the root").value_or(0);
  if (!in.Consume(kIdentifier)) return Match::kNo;
  // Writers put the root near the start, but loaders follow it anywhere.
  if (root < (1 << 16)) return Match::kYes;
  return root < probe.source.size() ? Match::kIfNamedSo : Match::kNo;
}

bool SkipMsgpackMap(Cursor& in) {
  const int tag = in.Peek();
  return (tag == 0xDE && in.Skip(3, "a map").ok()) ||
         (tag > 0x80 && tag <= 0x8F && in.Skip(1, "a map").ok());
}

bool SkipMsgpackKey(Cursor& in) {
  const int tag = in.Consume('\xD9') ? 0 : 0xA0;
  const int length = in.Read<uint8_t>("a key").value_or(0) - tag;
  if (length <= 0 || (tag != 0 && length >= 32)) return false;
  const absl::StatusOr<std::string_view> key = in.ReadString(length, "a key");
  return key.ok() && std::ranges::all_of(*key, absl::ascii_isprint);
}

// Flax writes nested maps whose leaves are arrays, as the extension type 1.
Match MatchMsgpack(const Probe& probe) {
  Cursor in(probe.head);
  if (!SkipMsgpackMap(in)) return Match::kNo;
  while (SkipMsgpackKey(in)) {
    const int tag = in.Peek();
    if (tag >= 0xC7 && tag <= 0xC9 &&
        in.Skip(1 + (1 << (tag - 0xC7)), "a length").ok() && in.Consume('\x01'))
      return Match::kYes;
    if (!SkipMsgpackMap(in)) break;
  }
  return Match::kIfNamedSo;
}

// "ggml", "ggmf", "ggjt" and "ggla", as little-endian numbers.
Match MatchGgml(const Probe& probe) {
  constexpr std::string_view kMagics[] = {"lmgg", "fmgg", "tjgg", "algg"};
  return std::ranges::count(kMagics, Prefix(AsText(probe.head), 4)) > 0
             ? Match::kYes
             : Match::kNo;
}

// For a format without a magic.
Match MatchByName(const Probe& /*probe*/) { return Match::kIfNamedSo; }

// The number 7767517, as text or as bytes.
Match MatchNcnn(const Probe& probe) {
  Cursor in(probe.head);
  const bool is_text =
      in.Consume("7767517") && (in.Consume('\n') || in.Consume('\r'));
  return is_text ||
                 Cursor(probe.head).Read<uint32_t>("the magic").value_or(0) ==
                     7767517
             ? Match::kYes
             : Match::kNo;
}

// A checkpoint is a folder, known by its tree's description or its database.
Match MatchOrbax(const Probe& probe) {
  if (Cursor(probe.head).Consume("\x0C\xDB\x3A\x2A")) return Match::kYes;
  Cursor in(probe.head);
  if (!in.Consume('{')) return Match::kNo;
  in.TakeWhile(absl::ascii_isspace);
  return in.Consume("\"tree_metadata\"") ? Match::kYes : Match::kIfNamedSo;
}

Match MatchKerasZip(const Probe& /*probe*/, Container* members) {
  bool has_configuration = false;
  bool has_weights = false;
  for (size_t index = 0; members != nullptr && index < members->size();
       ++index) {
    const std::string path = members->PathOf(index);
    has_configuration |= path == "config.json";
    has_weights |= path.starts_with("model.weights.");
  }
  return has_configuration && has_weights ? Match::kYes : Match::kNo;
}

absl::Status RefuseZip(LoadContext& context, const Input& input,
                       Container& members) {
  context.Fail(Fault(rules::kUnknownArchive,
                     "a Keras archive, whose configuration can name code to "
                     "run; that and its weights are not checked"));
  for (size_t index = 0; index < members.size(); ++index)
    ScanMember(context.scan(), input, members, index);
  if (context.mode().verify_payloads) members.VerifyRest(input.file->threads());
  return absl::OkStatus();
}

constexpr std::string_view kCoreMl = "Core ML models";
constexpr std::string_view kCaffe = "Caffe models";
constexpr std::string_view kMnn = "MNN models";
constexpr std::string_view kNcnn = "ncnn models";
constexpr std::string_view kOrbax = "Orbax checkpoints";
constexpr std::string_view kHdf5 =
    "HDF5 files; a Keras model in one can run code through a Lambda layer";
constexpr std::string_view kTensorFlow =
    "TensorFlow graphs and checkpoints; a graph can read and write files";
constexpr std::string_view kTfLite = "TFLite models";
constexpr std::string_view kTfLiteIdentifier = "TFL3";
constexpr std::string_view kExecuTorch = "ExecuTorch programs";
constexpr std::string_view kExecuTorchIdentifier = "ET12";
constexpr std::string_view kOrt = "ONNX Runtime's own format";
constexpr std::string_view kOrtIdentifier = "ORTM";
constexpr std::string_view kMsgpack = "msgpack files, as Flax writes them";
constexpr std::string_view kGgml =
    "the ggml formats from before GGUF; convert the model to GGUF";

}  // namespace

constexpr Format kUnreadZipFormat = {.name = "zip",
                                     .extensions = ".keras",
                                     .container = &kZipFormat,
                                     .match_members = MatchKerasZip,
                                     .load_members = RefuseZip};
constexpr Format kHdf5Format = {"hdf5", ".h5 .hdf5 .keras", MatchHdf5,
                                Refuse<kHdf5>};
constexpr Format kTensorFlowFormat = {
    "tensorflow",
    "saved_model.pb saved_model.pbtxt .data-00000-of-00001 "
    ".data-00000-of-00002 .data-00001-of-00002",
    MatchTensorFlow, Refuse<kTensorFlow>};
constexpr Format kTfLiteFormat = {
    "tflite", ".tflite", MatchFlatBuffer<kTfLiteIdentifier>, Refuse<kTfLite>};
constexpr Format kExecuTorchFormat = {"executorch", ".pte",
                                      MatchFlatBuffer<kExecuTorchIdentifier>,
                                      Refuse<kExecuTorch>};
constexpr Format kOrtFormat = {"ort", ".ort", MatchFlatBuffer<kOrtIdentifier>,
                               Refuse<kOrt>};
constexpr Format kMsgpackFormat = {"msgpack", ".msgpack", MatchMsgpack,
                                   Refuse<kMsgpack>};
constexpr Format kGgmlFormat = {"ggml", ".ggml", MatchGgml, Refuse<kGgml>};
constexpr Format kCoreMlFormat = {"coreml", ".mlmodel", MatchByName,
                                  Refuse<kCoreMl>};
constexpr Format kCaffeFormat = {"caffe", ".caffemodel", MatchByName,
                                 Refuse<kCaffe>};
constexpr Format kMnnFormat = {"mnn", ".mnn", MatchByName, Refuse<kMnn>};
constexpr Format kNcnnFormat = {"ncnn", ".ncnn.param", MatchNcnn,
                                Refuse<kNcnn>};
constexpr Format kOrbaxFormat = {"orbax", "manifest.ocdbt _CHECKPOINT_METADATA",
                                 MatchOrbax, Refuse<kOrbax>};

}  // namespace tensorgate
