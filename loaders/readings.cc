#include "loaders/readings.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/rules/folder.h"
#include "base/rules/pickle.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "loaders/archive.h"
#include "loaders/coreml/formats.h"
#include "loaders/distributed/formats.h"
#include "loaders/format_table.h"
#include "loaders/hdf5/formats.h"
#include "loaders/hdf5/octave_formats.h"
#include "loaders/keras/formats.h"
#include "loaders/members.h"
#include "loaders/numpy/npz_loader.h"
#include "loaders/onnx/onnx_loader.h"
#include "loaders/skops/skops_loader.h"
#include "loaders/tensorflow/formats.h"
#include "loaders/torch/formats.h"
#include "loaders/unread/formats.h"
#include "objects/trial.h"
#include "parsers/codecs/codecs.h"
#include "parsers/onnx/detect.h"
#include "parsers/tar/header.h"
#include "parsers/zip/directory.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

struct Subject {
  const OpenedFile& file;
  const Probe& probe;
  const Format* content;
  bool holds_no_model;
  ScanContext scan;

  // Nobody hands a loader a file that is no model and is not named like one.
  bool MayBeLoaded() const {
    return (content != nullptr && !holds_no_model) ||
           IsNamedLikeModel(file.path);
  }

  Region Whole(std::string_view read_as) const {
    Region whole = scan.Whole(probe.source);
    whole.origin.label = absl::StrCat("read as ", read_as);
    return whole;
  }
};

// One way in which a loader reads a file.
struct Reading {
  std::string_view loader;
  // The files that it is handed; empty for all.
  std::string_view extensions;
  // False only if it certainly stops before it imports, calls or opens
  // anything.
  bool (*may_take)(const Reading&, const Subject&);
  void (*follow)(const Reading&, const Subject&);
  // The formats whose loaders have followed this reading already. The first is
  // the one that it reads. A container stands for the formats in it too.
  std::array<const Format*, 3> formats;
};

bool StartsWithZipMember(const Reading& /*reading*/, const Subject& subject) {
  return AsText(subject.probe.head).starts_with("PK\3\4");
}

// A "P" asks for a persistent object, which no unpickler has at that point.
bool MayUnpickle(const Reading& reading, const Subject& subject) {
  return !StartsWithZipMember(reading, subject);
}

// FileSystemReader unpickles the file of this name, and then loads the files
// that any object with the right attributes points to.
bool IsTakenForMetadata(const Reading& /*reading*/, const Subject& subject) {
  const Probe& probe = subject.probe;
  return IsNamedLikeMetadata(subject.file.path) &&
         !objects::RunStart(probe.head,
                            probe.head.size() == probe.source.size())
              .is_no_pickle();
}

// torch.load looks for a ZIP first.
bool IsTar(const Reading& reading, const Subject& subject) {
  return !StartsWithZipMember(reading, subject) &&
         HasTarChecksum(subject.probe.head) &&
         !IsWeightFileAndNoTar(subject.probe.head, subject.file.path);
}

bool IsZipAndTar(const Reading& reading, const Subject& subject) {
  return StartsWithZipMember(reading, subject) &&
         HasTarChecksum(subject.probe.head);
}

// tarfile.open() tries gzip, bzip2 and xz before it tries a plain archive.
bool IsCompressedAndTar(const Reading& /*reading*/, const Subject& subject) {
  const Codec* codec = FindCodec(subject.probe.head);
  return codec != nullptr && codec->name != "zlib" &&
         HasTarChecksum(subject.probe.head) && !IsEmptyLzma(subject.probe.head);
}

bool Matches(const Reading& reading, const Subject& subject) {
  return reading.formats[0]->match(subject.probe) != Match::kNo;
}

// Keras 2 opens a file of any name as HDF5, whose signature may lie far into
// it. Nobody hands it an archive, or a file that is named after its own format.
// HDF5's extensions have their reading already.
bool HidesHdf5(const Reading& reading, const Subject& subject) {
  const std::string_view path = subject.file.path;
  return subject.content != nullptr && !path.empty() &&
         !HasExtension(path, ".tar .tar.gz .tgz .zip .mar") &&
         !HasExtension(path, subject.content->extensions) &&
         !HasExtension(path, kHdf5Format.extensions) &&
         Matches(reading, subject);
}

bool IsCompressedPickle(const Reading& /*reading*/, const Subject& subject) {
  return objects::MayHoldCompressedPickle(subject.probe.head,
                                          subject.MayBeLoaded()
                                              ? objects::WordLists::kCount
                                              : objects::WordLists::kOverlook);
}

bool IsZipOfArrays(const Reading& /*reading*/, const Subject& subject) {
  return MayHoldArrays(subject.probe, subject.scan.budget);
}

// Python's zipfile finds an archive behind any other bytes.
bool EndsLikeZip(const Reading& /*reading*/, const Subject& subject) {
  return MayEndInZip(subject.probe.source);
}

// torch.hub asks zipfile before it calls torch.load. It unpacks an archive of
// one member, and loads that in place of the file.
bool EndsInZipOfOne(const Reading& /*reading*/, const Subject& subject) {
  return subject.content != &kZipFormat &&
         MayEndInZipOfOne(subject.probe.source);
}

bool IsProtobuf(const Reading& /*reading*/, const Subject& subject) {
  return onnx::MayParseAsModel(subject.probe.source);
}

bool IsForOctave(const Reading& /*reading*/, const Subject& subject) {
  return hdf5::MayHoldOctaveValues(subject.probe.head, subject.probe.source);
}

void NotFollowed(const Reading& reading, const Subject& subject) {
  Findings& findings = subject.scan.findings;
  if (findings.Has(rules::kUnsupportedFormat)) return;
  findings.Add(rules::kOtherReading,
               absl::StrCat(reading.loader,
                            " would read the file in another way, which was "
                            "not checked to its end"));
}

void ReportSecondModel(const Reading& reading, const Subject& subject) {
  if (subject.content == nullptr) return;
  subject.scan.findings.Add(
      rules::kTwoModels,
      absl::StrCat(reading.loader,
                   " would get other tensors from the file than "
                   "it has as ",
                   subject.content->name));
}

// Runs a format's own loader on the file. It sees no other files.
LoadContext::Result ReadAs(const Format& format, const Subject& subject) {
  return LoadNested(subject.scan, subject.file, {}, MemoryResolver(),
                    [&](LoadContext& context, const Input& input) {
                      return LoadAs(format, context, input, subject.probe);
                    });
}

void Repeat(const Rule& rule, const Finding& finding, const Origin& origin,
            const Subject& subject) {
  origin.Report({.rule = &rule,
                 .message = finding.message,
                 .offset = finding.offset,
                 .globals = finding.globals},
                subject.scan.findings);
}

// An archive that is only looked into need not be a model, but what we could
// not read in it counts, since Python may read on where we stop.
LoadContext::Result FollowArchive(const Format& format,
                                  std::string_view read_as,
                                  const Subject& subject) {
  LoadContext::Result result = ReadAs(format, subject);
  const Origin origin = subject.Whole(read_as).origin;
  for (const Finding& finding : result.report.findings) {
    if (finding.severity != Severity::kError ||
        (result.holds_no_model && finding.rule == &rules::kUnknownArchive))
      continue;
    const bool is_invalid = finding.rule->verdict == Verdict::kInvalid;
    Repeat(is_invalid ? rules::kUnscannedBytes : *finding.rule, finding, origin,
           subject);
  }
  return result;
}

void FollowZip(const Reading& reading, const Subject& subject) {
  FollowArchive(kZipFormat, "a ZIP archive", subject);
  NotFollowed(reading, subject);
}

void FollowOnlyMember(const Reading& reading, const Subject& subject) {
  static constexpr Format kUnzipped = {
      .name = "zip", .container = &kZipFormat, .load_members = LoadArchive};
  const LoadContext::Result result =
      FollowArchive(kUnzipped, "a ZIP archive", subject);
  if (result.report.tensor_count > 0 && !StartsWithZipMember(reading, subject))
    ReportSecondModel(reading, subject);
  // torch.hub unpickles the member whatever its name, even a list of words.
  if (std::ranges::count(result.report.findings, &rules::kResemblesPickle,
                         &Finding::rule) > 0)
    NotFollowed(reading, subject);
}

void FollowTar(const Reading& reading, const Subject& subject) {
  subject.scan.findings.Add(rules::kPolyglot,
                            absl::StrCat("the file is also a TAR archive, as ",
                                         reading.loader, " would read it"));
  const LoadContext::Result result =
      FollowArchive(kTarFormat, "a TAR archive", subject);
  if (result.format == &kTorchTarFormat || result.report.tensor_count > 0)
    ReportSecondModel(reading, subject);
}

// A TAR archive starts with its first member's name, so to pickle.load the
// ordinary "config.json" is the opcode "c" and an import from "onfig". Returns
// whether the archive is no more of a pickle than that.
bool FollowFirstName(const Subject& subject) {
  if (subject.content == nullptr || (subject.content != &kTarFormat &&
                                     subject.content->container != &kTarFormat))
    return false;
  const Budget::Loan loan(subject.scan.budget);
  Findings unreported;
  const absl::StatusOr<objects::Trial> trial = objects::TryAsPickle(
      subject.scan.Into(unreported), subject.Whole("a pickle"));
  if (!trial.ok() || !trial->is_word_list) return false;
  if (trial->reach != pickle::Reach::kNothing && subject.MayBeLoaded()) {
    subject.scan.findings.Add(
        rules::kTarFirstName,
        absl::StrCat("pickle.load and joblib.load would take the first "
                     "member's name, ",
                     Quote(Before(AsText(subject.probe.head), '\0')),
                     ", for an import; unpack the archive and check that"),
        {0});
  }
  return true;
}

void FollowPickle(const Reading& reading, const Subject& subject) {
  if (FollowFirstName(subject)) return;
  Findings& findings = subject.scan.findings;
  const absl::StatusOr<objects::Trial> trial =
      objects::TryAsPickle(subject.scan, subject.Whole("a pickle"));
  findings.Add(trial.status());
  if (!trial.ok() || trial->reach == pickle::Reach::kNothing) return;
  findings.Add(rules::kPolyglot,
               "the file is also a pickle, as torch.load would read it");
  if (trial->has_tensors) ReportSecondModel(reading, subject);
}

// Without the files beside it, this reading can give no `ok`.
void FollowFormat(const Reading& reading, const Subject& subject) {
  const Format& format = *reading.formats[0];
  const FileReport report = ReadAs(format, subject).report;
  const Region whole = subject.Whole(format.name);
  for (const Finding& finding : report.findings) {
    if (finding.rule->verdict == Verdict::kUnsafe ||
        finding.rule == &rules::kUnsupportedFormat) {
      Repeat(*finding.rule, finding, whole.origin, subject);
    }
  }
  report.tensor_count > 0 ? ReportSecondModel(reading, subject)
                          : NotFollowed(reading, subject);
}

// safetensors, ggml and np.load of a lone array need no row: they go by the
// same first bytes as detection, which tries their formats first.
// clang-format off
constexpr Reading kReadings[] = {
    {"torch.load", "", StartsWithZipMember, FollowZip, {&kZipFormat, &kDistributedDataFormat}},
    {"torch.load", "", IsTar, FollowTar, {&kTarFormat}},
    {"an unpickler", "", MayUnpickle, FollowPickle, {&kPickleFormat, &kTorchLegacyFormat, &kDistributedFormat}},
    {"torch.distributed.checkpoint", "", IsTakenForMetadata, NotFollowed, {&kDistributedFormat}},
    {"joblib.load", "", IsCompressedPickle, FollowFormat, {&kCompressedFormat}},
    {"torch.hub", ".pt .pth .ckpt .bin .pkl .pth.tar .pt.tar", EndsInZipOfOne, FollowOnlyMember, {}},
    {"np.load", ".npy .npz", IsZipOfArrays, FollowFormat, {&kNpzFormat}},
    {"onnx", ".onnx", IsProtobuf, FollowFormat, {&kOnnxFormat}},
    {"onnxruntime", ".onnx .ort", Matches, FollowFormat, {&kOrtFormat}},
    {"TensorFlow", ".pb .meta", Matches, FollowFormat, {&kTensorFlowFormat}},
    {"torch.export.load", ".pt2", EndsLikeZip, NotFollowed, {&kTorchZipFormat}},
    {"Keras", ".keras", EndsLikeZip, NotFollowed, {&kKerasFormat}},
    {"Keras 2", "", HidesHdf5, FollowFormat, {&kHdf5Format}},
    {"Octave", ".mat .h5 .hdf5", IsForOctave, NotFollowed, {&kHdf5Format}},
    {"zipfile", ".zip .mar", EndsLikeZip, NotFollowed, {&kZipFormat}},
    {"tarfile", ".tar .tar.gz .tgz .nemo", IsZipAndTar, FollowTar, {&kTarFormat}},
    {"tarfile", "", IsCompressedAndTar, FollowFormat, {&kCompressedFormat}},
    {"skops", ".skops", EndsLikeZip, NotFollowed, {&kSkopsFormat}},
};
// clang-format on

// Standard input, a buffer or a download's URL may be saved as a checkpoint.
bool IsNameless(const Subject& subject) {
  return subject.scan.depth == 0 &&
         !absl::StrContains(BaseName(subject.file.path), '.');
}

void Consider(const Reading& reading, const Subject& subject) {
  const bool is_handed =
      reading.extensions.empty() ||
      (subject.content != nullptr &&
       (HasExtension(subject.file.path, reading.extensions) ||
        (reading.may_take == EndsInZipOfOne && IsNameless(subject))));
  const Format* content = subject.content;
  const bool is_done =
      content != nullptr &&
      std::ranges::any_of(reading.formats, [content](const Format* format) {
        return format != nullptr &&
               (format == content || format == content->container);
      });
  if (is_handed && !is_done && reading.may_take(reading, subject))
    reading.follow(reading, subject);
}

}  // namespace

void KeepBytesForReadings(const Probe& probe) {
  if (probe.source.is_remote() && StartsLikeZip(probe.head))
    kHdf5Format.match(probe);
}

void FollowOtherReadings(const ScanContext& scan, const OpenedFile& file,
                         const Probe& probe, const Format* content,
                         bool holds_no_model) {
  const Subject subject{file, probe, content, holds_no_model, scan.OnReserve()};
  Budget::Loan loan(subject.scan.budget);
  const uint64_t findings_before = scan.findings.total();
  for (const Reading& reading : kReadings) Consider(reading, subject);
  for (const Format* format : AllFormats()) {
    if (!format->is_read_by_name) continue;
    Consider({"the loader of its extension",
              format->extensions,
              Matches,
              FollowFormat,
              {format}},
             subject);
  }
  // The memory budget also bounds the time that readings with findings take.
  if (scan.findings.total() != findings_before) loan.Keep();
}

}  // namespace tensorgate
