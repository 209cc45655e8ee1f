#include "validators/code_files.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/rules/folder.h"
#include "base/slice.h"

namespace tensorgate {
namespace {

bool EndsWithAny(std::string_view name,
                 std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(
      endings, [name](std::string_view end) { return name.ends_with(end); });
}

// "liba.so", "liba.so.1" or "liba.so.1.2.3".
bool IsSharedObject(std::string_view name) {
  const size_t stem = name.find_last_not_of("0123456789.") + 1;
  return Prefix(name, stem).ends_with(".so") &&
         (stem == name.size() || ByteAt(name, stem) == '.');
}

bool IsElfOrMachO(ByteSpan head) {
  // ELF, Mach-O of both widths in both byte orders, and Mach-O for several
  // processors, whose first magic is that of a Java class too.
  constexpr std::array<uint32_t, 7> kMagics = {
      0x7F454C46, 0xFEEDFACE, 0xFEEDFACF, 0xCEFAEDFE,
      0xCFFAEDFE, 0xCAFEBABE, 0xCAFEBABF};
  const uint32_t magic =
      Cursor(head).Read<uint32_t>("the magic", std::endian::big).value_or(0);
  return std::ranges::count(kMagics, magic) > 0;
}

// Text can start with "MZ", so the signature that it points to decides.
bool IsPortableExecutable(const Source& source, ByteSpan head) {
  constexpr uint64_t kPointerAt = 0x3C;
  if (!AsText(head).starts_with("MZ")) return false;
  const uint32_t offset =
      Cursor(DropPrefix(head, kPointerAt)).Read<uint32_t>("").value_or(0);
  std::array<uint8_t, 4> signature{};
  return source.ReadAt(offset, signature).ok() &&
         AsText(signature) == std::string_view("PE\0\0", 4);
}

bool HasShebang(ByteSpan head) {
  Cursor in(head);
  if (!in.Consume("#!")) return false;
  in.TakeWhile(absl::ascii_isblank);
  return in.Peek() == '/';
}

// Git and Git LFS write these into every clone. A clone never downloads any.
bool IsGitHook(std::string_view path) {
  return absl::StrCat("/", FolderPrefix(path)).ends_with("/.git/hooks/");
}

}  // namespace

std::string_view CodeFormatByName(std::string_view path) {
  const std::string name = absl::AsciiStrToLower(BaseName(path));
  if (EndsWithAny(name, {".py", ".pyc", ".pyw"})) return "python";
  if (EndsWithAny(name, {".pyd", ".dll", ".dylib", ".exe"}) ||
      IsSharedObject(name))
    return "native";
  if (EndsWithAny(name, {".sh", ".bash", ".zsh", ".bat", ".cmd", ".ps1",
                         ".psm1", ".vbs"}))
    return "script";
  return "";
}

std::string_view CodeFormatByMagic(const OpenedFile& file, ByteSpan head) {
  if (IsElfOrMachO(head) || IsPortableExecutable(*file.source, head))
    return "native";
  return HasShebang(head) && !IsGitHook(file.path) ? "script" : "";
}

void ReportCode(std::string_view format, Findings& findings) {
  if (format == "python") {
    findings.Add(rules::kRemoteCode,
                 "Python code, which is not checked; read it before you trust "
                 "remote code");
  } else if (format == "native") {
    findings.Add(rules::kRemoteCode,
                 "a native library or program, which is not checked");
  } else {
    findings.Add(rules::kRemoteCode,
                 "a script, which is not checked; read it before you run it");
  }
}

}  // namespace tensorgate
