// Rules for GGUF.
#ifndef TENSORGATE_BASE_RULES_GGUF_H_
#define TENSORGATE_BASE_RULES_GGUF_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kGgufValueType = Invalid(
    "gguf-value-type", Code::kDataLoss,
    "A metadata value has none of GGUF's 13 types, so nothing after it can be "
    "found. The file is damaged, or its writer is faulty.");
inline constexpr Rule kGgufBool = Invalid(
    "gguf-bool", Code::kDataLoss,
    "A bool in the metadata is neither 0 nor 1. The format forbids that, and "
    "C++ loaders that copy the byte into a bool misbehave.");
inline constexpr Rule kGgufAlignment = Invalid(
    "gguf-alignment", Code::kDataLoss,
    "general.alignment is not a uint32 power of two up to 1 GiB, or a tensor's "
    "offset is not a multiple of it. Loaders divide by this number, and find "
    "the "
    "tensor data with it.");
inline constexpr Rule kGgufPartialBlock = Invalid(
    "gguf-partial-block", Code::kDataLoss,
    "A quantized tensor's rows are not made of whole blocks, so its size is "
    "undefined. A loader that rounds it reads the wrong bytes.");
inline constexpr Rule kGgufSplit = Invalid(
    "gguf-split", Code::kDataLoss,
    "The split.* keys are missing, of the wrong type, or disagree with the "
    "other parts or the file names. The parts probably come from different "
    "sets: download them together and keep their names.");
inline constexpr Rule kGgufSplitName =
    Warning("gguf-split-name",
            "The file is named as one part of several, but its metadata says "
            "that it is "
            "whole. It was read alone, as llama.cpp would read it.");
inline constexpr Rule kGgufBigEndianBlocks =
    Unchecked("gguf-big-endian-blocks", Code::kUnimplemented,
              "A quantized tensor lies in a big-endian file. Writers differ on "
              "which of a "
              "block's fields they swap, so it cannot be read. The plain "
              "tensors can. Use "
              "the little-endian edition of the model.");
inline constexpr Rule kGgufBlockSize = Unchecked(
    "gguf-block-size", Code::kUnimplemented,
    "The Q8_1 tensors are laid out in blocks of 40 bytes, as the gguf Python "
    "package sizes them. ggml's blocks have 36, so the two read different "
    "values, and tensorgate reads none. The other tensors can be read. Use "
    "Q8_0, which both agree on.");
inline constexpr Rule kGgufText = Warning(
    "gguf-text",
    "A key, name or string is not UTF-8, or has a NUL byte at which C loaders "
    "cut it short. tensorgate keeps the bytes; other loaders may refuse them.");
inline constexpr Rule kGgufHiddenName =
    Damaged("gguf-hidden-name", Code::kDataLoss,
            "A tensor's name goes on after a NUL byte, where ggml cuts it, so "
            "loaders disagree on which tensor it is. It can still be read.");
inline constexpr Rule kGgufKeyType =
    Warning("gguf-key-type",
            "A well-known key has another type than loaders expect. They may "
            "refuse the "
            "file, crash, or misread the value.");
inline constexpr Rule kGgufTokenId =
    Warning("gguf-token-id",
            "A special token's id lies outside the vocabulary. Loaders that "
            "use it as an "
            "index have read out of bounds.");
inline constexpr Rule kGgufTokenArrays =
    Warning("gguf-token-arrays",
            "The tokens, their scores and their types are not equally many. "
            "Loaders that "
            "walk them together have read out of bounds.");
inline constexpr Rule kGgmlLimit = Warning(
    "ggml-limit",
    "The file is consistent, but stock ggml, and so llama.cpp, refuses it or "
    "crashes on it. Programs with a newer or patched ggml or their own reader "
    "may load it.");
inline constexpr Rule kChatTemplate =
    Note("chat-template",
         "The model carries a chat template: a Jinja program that other tools "
         "run on "
         "every prompt. tensorgate never renders it and cannot clear it. "
         "Compare its "
         "SHA-256 with the publisher's, and render it only in a sandbox.");
inline constexpr Rule kUnsafeTemplate = RunsCode(
    "unsafe-template",
    "A chat template reaches for Python's internals, which lets it run any "
    "code "
    "in a tool that renders it without a sandbox. Do not use the template. The "
    "tensors can still be read.");

inline constexpr const Rule* kGgufRules[] = {
    &kGgufValueType,       &kGgufBool,      &kGgufAlignment,
    &kGgufPartialBlock,    &kGgufSplit,     &kGgufSplitName,
    &kGgufBigEndianBlocks, &kGgufBlockSize, &kGgufText,
    &kGgufHiddenName,      &kGgufKeyType,   &kGgufTokenId,
    &kGgufTokenArrays,     &kGgmlLimit,     &kChatTemplate,
    &kUnsafeTemplate};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_GGUF_H_
