// Rules for pickles, wherever they are found, and for a file's other readings.
#ifndef TENSORGATE_BASE_RULES_PICKLE_H_
#define TENSORGATE_BASE_RULES_PICKLE_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kPickleSyntax =
    Invalid("pickle-syntax", Code::kDataLoss,
            "A pickle is not well-formed. An unpickler acts on every opcode "
            "before the damage, so the findings up to there still count. "
            "Download the file again.");
inline constexpr Rule kPickleFraming =
    RunsCode("pickle-framing",
             "An opcode crosses the edge of a pickle's frame, or the pickle "
             "ends inside one. No pickler writes that, and unpicklers then "
             "disagree on which opcodes follow, so code could hide there.");
inline constexpr Rule kPickleGlobal =
    RunsCode("pickle-global",
             "Unpickling would import a class or function that is not on the "
             "allow-list, and so run code that tensorgate cannot see. Often it "
             "is only a model or config class. The tensors can be read all the "
             "same: convert the file to safetensors. If you trust the name, "
             "admit it with --allow-global.");
inline constexpr Rule kPickleDangerousGlobal = RunsCode(
    "pickle-dangerous-global",
    "Unpickling would import something that runs commands, evaluates code, or "
    "reaches files or the network. Weights have no need of it. Do not unpickle "
    "the file; tensorgate can still read its tensors.");
inline constexpr Rule kPickleComputedGlobal =
    RunsCode("pickle-computed-global",
             "A pickle imports or calls something whose name is not written in "
             "it: the result of another call, or a code from the extension "
             "registry. What would run cannot be told.");
inline constexpr Rule kPickleMisuse =
    RunsCode("pickle-misuse",
             "A pickle uses something on the allow-list in a way that no "
             "pickler does: with other arguments, as a value, or as the target "
             "of an opcode that does not suit it. Harmless parts can be "
             "combined into an attack this way. Do not unpickle the file.");
inline constexpr Rule kPickleAdmitted =
    Note("pickle-admitted",
         "A global was admitted with --allow-global. What it does when it is "
         "imported or called was not checked.");
inline constexpr Rule kPickleProfile =
    Note("pickle-profile",
         "The file uses classes of a library whose unpickling only stores "
         "data, and uses them as that library's own pickler does. "
         "--no-profiles refuses them.");
inline constexpr Rule kPickleConfiguration = Warning(
    "pickle-configuration",
    "A saved configuration names a class or function under a key such as "
    "`_target_`. Unpickling leaves that as text, but Hydra and Lightning "
    "import and call it if the configuration is handed to them. Read the name "
    "before you do that.");
inline constexpr Rule kPickleLineEnds =
    Invalid("pickle-line-ends", Code::kDataLoss,
            "A pickle's line ends were changed to CRLF, as Git and FTP do to "
            "a file that they take for text. Python cannot load it, and its "
            "numbers may have been changed too. Copy it again as binary.");
inline constexpr Rule kJoblibAsPickle = Unchecked(
    "joblib-as-pickle", Code::kUnimplemented,
    "joblib.load reads this file as listed. pickle.load and torch.load take "
    "the bytes of its first array for opcodes, and would get further with them "
    "than tensorgate can vouch for. Load it only with joblib, or convert it.");
inline constexpr Rule kObjectState = Damaged(
    "object-state", Code::kDataLoss,
    "An object's arrays do not fit together: a tree has a child that does not "
    "exist, or a sparse matrix an index outside its shape. The library's "
    "native code does not check that, and using the object reads or writes "
    "other memory. The arrays can still be read.");
inline constexpr Rule kUncheckedState = Unchecked(
    "unchecked-state", Code::kUnimplemented,
    "An object has a state that its library's native code trusts, in a form "
    "that tensorgate cannot hold against its bounds. Unpickling it runs no "
    "foreign code, and its arrays can be read.");
inline constexpr Rule kPolyglot =
    Warning("polyglot",
            "The file is also a pickle or a TAR archive. torch.load tries both "
            "on every file that is not a ZIP, so the pickle policy was applied "
            "to it too.");
inline constexpr Rule kTwoModels = Invalid(
    "two-models", Code::kDataLoss,
    "Two loaders read the file as two formats, and get different "
    "tensors from it. No writer does that by accident. Do not load it.");
inline constexpr Rule kOtherReading = Unchecked(
    "other-reading", Code::kUnimplemented,
    "A loader that is handed this file may read it in another way, which "
    "tensorgate did not follow to its end. The tensors that are listed can "
    "still be read. If the file's extension is wrong, rename it.");

inline constexpr const Rule* kPickleRules[] = {&kPickleSyntax,
                                               &kPickleFraming,
                                               &kPickleGlobal,
                                               &kPickleDangerousGlobal,
                                               &kPickleComputedGlobal,
                                               &kPickleMisuse,
                                               &kPickleAdmitted,
                                               &kPickleProfile,
                                               &kPickleConfiguration,
                                               &kPickleLineEnds,
                                               &kJoblibAsPickle,
                                               &kObjectState,
                                               &kUncheckedState,
                                               &kPolyglot,
                                               &kTwoModels,
                                               &kOtherReading};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_PICKLE_H_
