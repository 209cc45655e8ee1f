#include "cli/arguments.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <map>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::cli {
namespace {

// "5GB", "1.5 GiB" or a plain number. KB is 1000 bytes and KiB is 1024.
std::optional<uint64_t> ParseSize(std::string_view text) {
  const size_t digits =
      std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(text.substr(digits)));
  if (uint64_t plain = 0; unit.empty() || unit == "b") {
    return absl::SimpleAtoi(text.substr(0, digits), &plain)
               ? std::optional(plain)
               : std::nullopt;
  }
  const size_t power = std::string_view("kmgt").find(unit[0]) + 1;
  const std::string_view rest = std::string_view(unit).substr(1);
  double amount = 0;
  if (power == 0 || (!rest.empty() && rest != "b" && rest != "ib") ||
      !absl::SimpleAtod(text.substr(0, digits), &amount))
    return std::nullopt;
  amount = std::round(amount * std::pow(rest == "ib" ? 1024 : 1000, power));
  return amount < 0x1p64 ? std::optional(static_cast<uint64_t>(amount))
                         : std::nullopt;
}

template <typename Target>
CLI::Option* AddSize(CLI::App& app, const std::string& flag, Target& target,
                     const std::string& help) {
  const auto store = [flag, &target](const std::string& text) {
    const std::optional<uint64_t> size = ParseSize(text);
    if (!size)
      throw CLI::ValidationError(
          flag, Quote(text) + " is not a size such as 5GB, 500MiB or 4096");
    target = uint64_t{*size};
  };
  return app.add_option_function<std::string>(flag, store, help)
      ->type_name("SIZE");
}

void AddDType(CLI::App& app, std::optional<DType>& target,
              const std::string& help) {
  const auto store = [&target](const std::string& text) {
    static const std::map<std::string, DType> kAliases = {
        {"FLOAT16", DType::kF16},   {"FP16", DType::kF16},
        {"BFLOAT16", DType::kBF16}, {"FLOAT32", DType::kF32},
        {"FP32", DType::kF32},      {"FLOAT64", DType::kF64}};
    const std::string name = absl::AsciiStrToUpper(text);
    target = kAliases.contains(name) ? kAliases.at(name) : ParseDType(name);
    if (!target)
      throw CLI::ValidationError(
          "--dtype", Quote(text) + " is not a type such as F32, F16 or BF16");
  };
  app.add_option_function<std::string>("--dtype", store, help)
      ->type_name("TYPE");
}

// A flag that may be repeated, and takes one value each time.
CLI::Option* AddList(CLI::App& app, const std::string& flag,
                     std::vector<std::string>& target,
                     const std::string& help) {
  return app.add_option(flag, target, help)->allow_extra_args(false);
}

// Why `name` could never match a global. Empty if it could.
std::string ProblemWithGlobal(std::string_view name) {
  if (name.find_first_of("*?[") != std::string_view::npos) {
    return absl::StrCat(Quote(name),
                        " has a wildcard; only exact names can be admitted");
  }
  if (name.find('.') == std::string_view::npos || name.ends_with('.'))
    return absl::StrCat("expected MODULE.NAME, found ", Quote(name));
  return "";
}

// One name on each line; `#` starts a comment.
absl::Status AddGlobal(uint64_t number, std::string_view line,
                       std::vector<std::string>& globals) {
  const std::string_view name =
      absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
  if (name.empty()) return absl::OkStatus();
  const auto is_foreign = [](char c) {
    return c == ' ' || absl::ascii_iscntrl(c);
  };
  const std::string problem =
      std::ranges::any_of(name, is_foreign)
          ? absl::StrCat("expected MODULE.NAME, found ", Quote(name))
          : ProblemWithGlobal(name);
  if (!problem.empty())
    return absl::InvalidArgumentError(
        absl::StrCat("line ", number, ": ", problem));
  globals.emplace_back(name);
  return absl::OkStatus();
}

// `path` may be a pipe.
void ReadGlobals(const std::string& path, std::vector<std::string>& globals) {
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  for (char c = 0; file.get(c);) contents += c;
  if (!file.eof())
    throw CLI::ValidationError(Escape(path),
                               "cannot read this list of globals");
  const absl::Status read =
      ForEachLine(contents, [&](uint64_t number, std::string_view line) {
        return AddGlobal(number, line, globals);
      });
  if (!read.ok())
    throw CLI::ValidationError(Escape(path), std::string(read.message()));
}

void AddOpenOptions(CLI::App& app, OpenOptions& open) {
  const std::string group = "Trust";
  AddList(app, "--allow-global", open.allow_globals, "Admit this pickle global")
      ->check([](const std::string& name) { return ProblemWithGlobal(name); })
      ->type_name("MODULE.NAME")
      ->group(group);
  // Options are stored in the order of their definition, so this adds to the
  // above.
  app.add_option_function<std::vector<std::string>>(
         "--allow-globals-from",
         [&open](const std::vector<std::string>& paths) {
           for (const std::string& path : paths)
             ReadGlobals(path, open.allow_globals);
         },
         "Admit those in this file, one on each line")
      ->allow_extra_args(false)
      ->type_name("FILE")
      ->group(group);
  app.add_flag_callback(
         "--no-profiles", [&open] { open.profiles = false; },
         "Accept no classes beyond the bare allow-list")
      ->group(group);
  AddList(app, "--root", open.roots,
          "Let symbolic links lead beneath this folder")
      ->type_name("DIR")
      ->group(group);
  app.add_flag("--allow-hard-links", open.allow_hard_links,
               "Accept ONNX data with several hard links")
      ->group(group);
  app.add_flag("--ignore-trailing-bytes", open.ignore_trailing_bytes,
               "Only warn of bytes after the last tensor")
      ->group(group);
  app.add_option("--threads", open.threads,
                 "Threads to use (default: by the machine)")
      ->type_name("N")
      ->group("Limits");
  for (const LimitInfo& limit : AllLimits()) {
    uint64_t& value = open.limits.*limit.field;
    const bool bytes = limit.name.ends_with("bytes");
    const std::string shown =
        bytes && value % (1 << 20) == 0 ? HumanBytes(value) : Count(value, "");
    AddSize(app, std::string(limit.flag), value,
            absl::StrCat(limit.description, " (", shown, ")"))
        ->type_name(bytes ? "SIZE" : "N")
        ->group("Limits");
  }
}

void AddKey(CLI::App& app, OpenOptions& open) {
  app.add_option("--key", open.key,
                 "Take only this subtree of a PyTorch checkpoint")
      ->type_name("KEY");
}

void AddReportOptions(CLI::App& app, ReportArguments& report, bool& strict) {
  CLI::Option* json =
      app.add_flag("--json", report.json, "Print the report as JSON")
          ->option_text(" ");
  app.add_flag("--sarif", report.sarif, "Print the report as SARIF 2.1.0")
      ->excludes(json)
      ->option_text(" ");
  app.add_flag("-q,--quiet", report.quiet, "Print only what fails");
  app.add_flag("--strict", strict, "Exit 1 on a warning too");
  app.add_flag("--list-skipped", report.list_skipped,
               "Name the files that were skipped");
}

void AddHtml(CLI::App& app, ReportArguments& report) {
  app.add_option("--html", report.html, "Also write a page for a reviewer")
      ->check([](const std::string& path) {
        return path.empty() ? "needs a file name" : "";
      })
      ->type_name("FILE");
}

CLI::Option* AddValues(CLI::App& app, bool& values) {
  return app.add_flag("--values", values,
                      "Report NaN, infinity and all-zero tails");
}

void Define(CLI::App& app, CheckArguments& check) {
  CheckOptions& options = check.options;
  app.add_option("PATH", check.paths,
                 "Model files, folders, caches or URLs; - for stdin")
      ->required()
      ->type_name("");
  AddReportOptions(app, check.report, check.strict);
  AddHtml(app, check.report);
  app.add_flag("--print-globals", check.print_globals,
               "Print a list for --allow-globals-from instead")
      ->excludes("--json", "--sarif")
      ->option_text(" ");

  AddList(app, "--include", options.include, "Check only the files that match")
      ->type_name("GLOB")
      ->group("Folders");
  AddList(app, "--exclude", options.exclude,
          "Skip the files and folders that match")
      ->type_name("GLOB")
      ->group("Folders");

  const auto store_digest = [&check](const std::string& text) {
    const std::string digest(
        absl::StripPrefix(absl::StripAsciiWhitespace(text), "sha256:"));
    if (digest.size() != 64 ||
        !std::ranges::all_of(digest, absl::ascii_isxdigit))
      throw CLI::ValidationError("--sha256",
                                 Quote(text) + " is not 64 hex digits");
    if (check.paths.size() > 1)
      throw CLI::ValidationError(
          "--sha256", "is for one file; use --checksums for several");
    check.options.sha256 = digest;
  };
  app.add_option_function<std::string>("--sha256", store_digest,
                                       "The file must have this SHA-256")
      ->type_name("HEX")
      ->group("Integrity");
  AddList(app, "--checksums", check.checksum_files,
          "Verify against this output of sha256sum")
      ->type_name("FILE")
      ->group("Integrity");
  app.add_flag("--quick", options.quick, "Do not read tensor payloads")
      ->group("Integrity");
  AddValues(app, options.values)->group("Integrity");
  AddOpenOptions(app, options.open);
}

// One reason serves all the waivers; otherwise they pair up in order.
void AddReasons(const std::vector<std::string>& reasons,
                std::vector<Waiver>& waivers) {
  if (reasons.size() != 1 && reasons.size() != waivers.size())
    throw CLI::ValidationError("--reason",
                               "give one for all the waivers, or one for each");
  for (size_t i = 0; i < waivers.size(); ++i)
    waivers[i].reason = reasons[reasons.size() == 1 ? 0 : i];
}

void Define(CLI::App& app, LockArguments& lock) {
  app.add_option("FOLDER", lock.folder,
                 "A repository, a cache's snapshot or a URL")
      ->required()
      ->type_name("");
  app.add_option("-o,--output", lock.output, "The lock to write")
      ->required()
      ->type_name("FILE");
  const auto store_waivers = [&lock](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t colon = text.rfind(':');
      if (colon == std::string::npos)
        throw CLI::ValidationError("--waive",
                                   "expected PATH:RULE, found " + Quote(text));
      lock.waivers.push_back({text.substr(0, colon), text.substr(colon + 1)});
    }
  };
  CLI::Option* waive = app.add_option_function<std::vector<std::string>>(
                              "--waive", store_waivers,
                              "Accept this rule's findings in this file")
                           ->allow_extra_args(false)
                           ->option_text("PATH:RULE");
  // Options are stored in the order of their definition.
  waive->needs(app.add_option_function<std::vector<std::string>>(
                      "--reason",
                      [&lock](const std::vector<std::string>& reasons) {
                        AddReasons(reasons, lock.waivers);
                      },
                      "Why; once for all the waivers, or for each")
                   ->allow_extra_args(false)
                   ->option_text("TEXT"));
  AddReportOptions(app, lock.report, lock.policy.strict);
  AddValues(app, lock.policy.values);
  AddOpenOptions(app, lock.policy.open);
}

void Define(CLI::App& app, VerifyArguments& verify) {
  app.add_option("FOLDER", verify.folder,
                 "A repository, a cache's snapshot or a URL")
      ->required()
      ->type_name("");
  CLI::Option* lock =
      app.add_option("--lock", verify.lock, "A file from `tensorgate lock`")
          ->option_text("FILE");
  CLI::Option* signature = app.add_option("--signature", verify.signature,
                                          "An OpenSSF model signature")
                               ->option_text("FILE");
  CLI::Option* key = app.add_option("--public-key", verify.public_key,
                                    "The signer's key, in PEM form")
                         ->option_text("FILE");
  signature->needs(key)->excludes(lock);
  key->needs(signature);
  AddReportOptions(app, verify.report, verify.policy.strict);
  AddHtml(app, verify.report);
  const size_t first_of_policy = app.get_options().size();
  AddValues(app, verify.policy.values);
  AddOpenOptions(app, verify.policy.open);
  std::vector<CLI::Option*> of_policy = app.get_options();
  of_policy.erase(of_policy.begin(),
                  of_policy.begin() + static_cast<ptrdiff_t>(first_of_policy));
  std::erase(of_policy, app.get_option("--root"));
  std::erase(of_policy, app.get_option("--threads"));
  app.parse_complete_callback([=] {
    if (lock->empty() && signature->empty())
      throw CLI::RequiredError("--lock or --signature");
    for (const CLI::Option* option : of_policy) {
      if (!lock->empty() && !option->empty())
        throw CLI::ValidationError(option->get_name(),
                                   "the lock gives the policy");
    }
  });
  app.footer(
      "Exit status: 0 as locked or signed, and passes; 1 not so; 2 trouble.");
}

void Define(CLI::App& app, DiffArguments& diff) {
  app.add_option("A", diff.a, "A model")->required()->type_name("");
  app.add_option("B", diff.b, "Another, in any format")
      ->required()
      ->type_name("");
  app.add_option("--atol", diff.atol,
                 "Accept values this far apart, in any dtype")
      ->type_name("X");
  app.add_option("--key-a", diff.key_a,
                 "Take only this subtree of the checkpoint A")
      ->type_name("KEY");
  app.add_option("--key-b", diff.key_b, "The same for B")->type_name("KEY");
  app.add_flag("--json", diff.json, "Print JSON");
  app.add_flag("-q,--quiet", diff.quiet, "Answer only by the exit status");
  AddOpenOptions(app, diff.open);
  app.footer("Exit status: 0 equal, 1 different, 2 trouble.");
}

void Define(CLI::App& app, InspectArguments& inspect) {
  app.add_option("PATH", inspect.path, "The model: a path, a URL or -")
      ->required()
      ->type_name("");
  app.add_flag("--json", inspect.json, "Print JSON");
  app.add_flag("--full", inspect.full, "Do not shorten long lists and strings");
  AddKey(app, inspect.open);
  AddOpenOptions(app, inspect.open);
}

void Define(CLI::App& app, ExtractArguments& extract) {
  app.add_option("PATH", extract.path, "The model: a path, a URL or -")
      ->required()
      ->type_name("");
  app.add_option("TENSOR", extract.tensor, "The tensor's name")
      ->required()
      ->type_name("");
  AddDType(app, extract.dtype, "Convert the elements to this type");
  app.add_option("-o,--output", extract.output,
                 "Write here; FILE.npy gets NumPy's format")
      ->type_name("FILE");
  AddKey(app, extract.open);
  AddOpenOptions(app, extract.open);
}

void Define(CLI::App& app, ConvertArguments& convert) {
  ConvertOptions& options = convert.options;
  app.add_option("SOURCE", convert.source, "The model: a path, a URL or -")
      ->required()
      ->type_name("");
  app.add_option("DESTINATION", convert.destination, "The file to write")
      ->required()
      ->type_name("");
  app.add_option("--to", options.to,
                 "safetensors or torchlean; for ONNX also protobuf, textproto "
                 "or json (default: by extension)")
      ->type_name("FORMAT");
  AddDType(app, options.dtype, "Convert floating-point tensors to this type");
  AddKey(app, convert.open);
  AddSize(app, "--max-shard-size", options.max_shard_size_bytes,
          "Write shards of at most 5GB, 500MiB, ...");
  app.add_flag("--skip-unreadable", options.skip_unreadable,
               "Leave out tensors that cannot be carried");
  app.add_flag_callback(
      "--no-sync", [&options] { options.write.sync = false; },
      "Do not wait for the disk");
  AddSize(app, "--size-threshold", options.size_threshold_bytes,
          "ONNX: smaller tensors stay in the model (256)");
  app.add_flag("--convert-attributes", options.convert_attributes,
               "ONNX: move attribute tensors out too");
  app.add_flag("--force", convert.force,
               "ONNX: replace an unrelated file that has the data file's name");
  AddOpenOptions(app, convert.open);
}

void Define(CLI::App& app, ExplainArguments& explain) {
  app.add_option("RULE", explain.rule, "A rule id; without one, all are listed")
      ->type_name("");
}

template <typename Subcommand>
void AddCommand(CLI::App& app, const std::string& name, const std::string& help,
                Arguments& chosen) {
  auto command = std::make_shared<Subcommand>();
  CLI::App& subcommand = *app.add_subcommand(name, help)->group("Commands");
  Define(subcommand, *command);
  subcommand.add_flag("-v,--verbose", chosen.verbose,
                      "Say which parts of the sandbox are active");
  subcommand.callback([command, &chosen] { chosen.command = *command; });
}

}  // namespace

bool IsListableGlobal(std::string_view name) {
  return Escape(name) == name &&
         name.find_first_of(" #") == std::string_view::npos &&
         ProblemWithGlobal(name).empty();
}

Arguments ParseArguments(int argc, char** argv) {
  Arguments chosen = {Finished{kTrouble}};
  CLI::App app(
      "Checks, reads and converts untrusted model files without running them.",
      "tensorgate");
  app.set_version_flag("--version", absl::StrCat("tensorgate ", kVersion));
  app.add_flag("-v,--verbose", chosen.verbose,
               "Say which parts of the sandbox are active");
  app.footer(
      "The Python package adds URLs, and `run`, which guards a program's "
      "loads.\n"
      "Exit status: 0 ok, 1 unsafe or invalid, 2 unchecked or wrong usage.");
  // CLI11 repeats arguments as they are, and a glob takes them from a
  // stranger's file names. Our own messages are escaped already.
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    const std::string_view text = error.what();
    const bool is_escaped =
        Escape(text) == absl::StrReplaceAll(text, {{"\\", "\\\\"}});
    return absl::StrCat(is_escaped ? std::string(text) : Escape(text),
                        "\nRun with --help for more information.\n");
  });
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  app.get_formatter()->right_column_width(47);
  AddCommand<CheckArguments>(app, "check", "Give a verdict on each model",
                             chosen);
  AddCommand<LockArguments>(app, "lock", "Record a folder that passes", chosen);
  AddCommand<VerifyArguments>(app, "verify",
                              "Hold a folder to a lock or a signature", chosen);
  AddCommand<InspectArguments>(app, "inspect",
                               "List a model's tensors and metadata", chosen);
  AddCommand<ExtractArguments>(app, "extract", "Write one tensor's bytes",
                               chosen);
  AddCommand<ConvertArguments>(app, "convert",
                               "Write a model in another format", chosen);
  AddCommand<DiffArguments>(app, "diff", "Compare the tensors of two models",
                            chosen);
  AddCommand<ExplainArguments>(app, "explain", "Say what a rule means", chosen);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) std::cerr << app.help();
  } catch (const CLI::ParseError& error) {
    return {Finished{app.exit(error) == 0 ? kSuccess : kTrouble}};
  }
  return chosen;
}

}  // namespace tensorgate::cli
