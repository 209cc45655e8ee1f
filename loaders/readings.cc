#include "loaders/readings.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/pickle.h"
#include "loaders/format_table.h"
#include "loaders/index_loader.h"
#include "loaders/numpy/npz_loader.h"
#include "loaders/onnx/onnx_loader.h"
#include "loaders/torch/formats.h"
#include "loaders/unread/formats.h"
#include "objects/members.h"
#include "objects/sniff.h"
#include "objects/trial.h"
#include "parsers/onnx/detect.h"
#include "parsers/tar/header.h"
#include "parsers/zip/directory.h"

namespace tensorgate {
namespace {

struct Subject {
  const OpenedFile& file;
  const Probe& probe;
  const Format* content;
  ScanContext scan;

  Region Whole(std::string_view read_as) const {
    return {&probe.source,
            0,
            probe.source.size(),
            {absl::StrCat("read as ", read_as)}};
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
  // the one that it reads.
  std::array<const Format*, 2> formats;
};

bool StartsWithZipMember(const Reading& /*reading*/, const Subject& subject) {
  return AsText(subject.probe.head).starts_with("PK\3\4");
}

// A "P" asks for a persistent object, which no unpickler has at that point.
bool MayUnpickle(const Reading& reading, const Subject& subject) {
  return !StartsWithZipMember(reading, subject);
}

// torch.load looks for a ZIP first.
bool IsTar(const Reading& reading, const Subject& subject) {
  return !StartsWithZipMember(reading, subject) &&
         HasTarChecksum(subject.probe.head);
}

bool Matches(const Reading& reading, const Subject& subject) {
  return reading.formats[0]->match(subject.probe) != Match::kNo;
}

bool IsCompressedPickle(const Reading& /*reading*/, const Subject& subject) {
  const bool may_be_loaded =
      subject.content != nullptr || IsNamedLikeModel(subject.file.path);
  return torch::MayHoldCompressedPickle(
      subject.probe.head,
      may_be_loaded ? torch::WordLists::kCount : torch::WordLists::kOverlook);
}

bool IsZipOfArrays(const Reading& /*reading*/, const Subject& subject) {
  return MayHoldArrays(subject.probe, subject.scan.options.limits);
}

// Python's zipfile finds an archive behind any other bytes.
bool EndsLikeZip(const Reading& /*reading*/, const Subject& subject) {
  return MayEndInZip(subject.probe.source);
}

bool IsProtobuf(const Reading& /*reading*/, const Subject& subject) {
  return onnx::MayParseAsModel(subject.probe.source);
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

void FollowZip(const Reading& reading, const Subject& subject) {
  torch::ReportUnscanned(
      torch::ScanZip(subject.scan, subject.Whole("a ZIP archive")),
      subject.scan.findings);
  NotFollowed(reading, subject);
}

void FollowTar(const Reading& reading, const Subject& subject) {
  subject.scan.findings.Add(
      rules::kPolyglot,
      "the file is also a TAR archive, as torch.load would read it");
  if (torch::ScanTar(subject.scan, subject.Whole("a TAR archive")))
    ReportSecondModel(reading, subject);
}

void FollowPickle(const Reading& reading, const Subject& subject) {
  Findings& findings = subject.scan.findings;
  const absl::StatusOr<torch::Trial> trial =
      torch::TryAsPickle(subject.scan, subject.Whole("a pickle"));
  findings.Add(trial.status());
  if (!trial.ok() || trial->reach == pickle::Reach::kNothing) return;
  findings.Add(rules::kPolyglot,
               "the file is also a pickle, as torch.load would read it");
  if (trial->has_tensors) ReportSecondModel(reading, subject);
}

// Runs the format's own loader. It sees no other files, and so gives no `ok`.
void FollowFormat(const Reading& reading, const Subject& subject) {
  const Format& format = *reading.formats[0];
  const LoadMode mode;
  const MemoryResolver no_siblings;
  Budget budget(subject.scan.options.limits);
  Findings own;
  LoadContext context({subject.scan.options, budget, own}, mode, no_siblings);
  context.WithMainFile(subject.file, [&](const Input& input) {
    return format.load(context, input);
  });
  const FileReport report = std::move(context).Finish().report;
  const Region whole = subject.Whole(format.name);
  for (const Finding& finding : report.findings) {
    if (finding.rule->verdict == Verdict::kUnsafe ||
        finding.rule == &rules::kUnsupportedFormat) {
      whole.origin.Report(*finding.rule, finding.message, finding.offset,
                          subject.scan.findings);
    }
  }
  report.tensor_count > 0 ? ReportSecondModel(reading, subject)
                          : NotFollowed(reading, subject);
}

// safetensors, ggml and np.load of a lone array need no row: they go by the
// same first bytes as detection, which tries their formats first.
// clang-format off
constexpr Reading kReadings[] = {
    {"torch.load", "", StartsWithZipMember, FollowZip, {&kTorchZipFormat, &kNpzFormat}},
    {"torch.load", "", IsTar, FollowTar, {&kTorchTarFormat}},
    {"an unpickler", "", MayUnpickle, FollowPickle, {&kPickleFormat, &kTorchLegacyFormat}},
    {"joblib.load", "", IsCompressedPickle, FollowFormat, {&kCompressedFormat}},
    {"np.load", ".npy .npz", IsZipOfArrays, FollowFormat, {&kNpzFormat}},
    {"onnx", ".onnx", IsProtobuf, FollowFormat, {&kOnnxFormat}},
    {"onnxruntime", ".onnx .ort", Matches, FollowFormat, {&kOrtFormat}},
    {"torch.export.load", ".pt2", EndsLikeZip, NotFollowed, {&kTorchZipFormat}},
    {"Keras", ".keras", EndsLikeZip, NotFollowed, {}},
    {"skops", ".skops", EndsLikeZip, NotFollowed, {}},
};

// Each of these is handed the files with its own extensions, and may take all
// that it matches.
constexpr const Format* kReadByName[] = {
    &kIndexFormat, &kOnnxTextFormat, &kHdf5Format, &kTensorFlowFormat,
    &kTfLiteFormat, &kExecuTorchFormat, &kMsgpackFormat, &kCoreMlFormat,
    &kCaffeFormat, &kMnnFormat, &kNcnnFormat, &kOrbaxFormat,
};
// clang-format on

void Consider(const Reading& reading, const Subject& subject) {
  const bool is_handed = reading.extensions.empty() ||
                         (subject.content != nullptr &&
                          HasExtension(subject.file.path, reading.extensions));
  const bool is_done = subject.content != nullptr &&
                       std::ranges::count(reading.formats, subject.content) > 0;
  if (is_handed && !is_done && reading.may_take(reading, subject))
    reading.follow(reading, subject);
}

}  // namespace

void FollowOtherReadings(const OpenedFile& file, const Probe& probe,
                         const Format* content, const OpenOptions& options,
                         Findings& findings) {
  // A budget of its own: a model that spends its own must not escape this.
  Budget budget(options.limits);
  budget.AddInput(probe.source.size());
  const Subject subject{file, probe, content, {options, budget, findings}};
  for (const Reading& reading : kReadings) Consider(reading, subject);
  for (const Format* format : kReadByName) {
    Consider({"the loader of its extension",
              format->extensions,
              Matches,
              FollowFormat,
              {format}},
             subject);
  }
}

}  // namespace tensorgate
