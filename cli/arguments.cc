#include "cli/arguments.h"

#include <algorithm>
#include <iostream>
#include <map>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/flag_values.h"
#include "cli/parser_usage.h"
#include "tensorgate/tensorgate.h"

namespace tensorgate::cli {
namespace {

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
           for (const std::string& path : paths) {
             const absl::Status read = ReadGlobals(path, open.allow_globals);
             if (!read.ok())
               throw CLI::ValidationError(Escape(path),
                                          std::string(read.message()));
           }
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
  app.add_flag("--metadata", diff.metadata, "Compare the metadata too");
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
  app.add_option("PATH", inspect.path, "A model, a folder of them, a URL or -")
      ->required()
      ->type_name("");
  app.add_flag("--json", inspect.json, "Print JSON");
  app.add_flag("--full", inspect.full, "Do not shorten long lists and strings");
  app.add_flag("--flat", inspect.flat, "List every tensor, as in a pipe");
  app.add_option("--match", inspect.match,
                 "Show only the tensors and keys that match")
      ->type_name("GLOB");
  app.add_option("--get", inspect.get, "Print only this metadata value")
      ->type_name("KEY")
      ->excludes("--match", "--flat")
      ->option_text("KEY");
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

// The edits are made in the order of the command line.
void AddEdit(CLI::App& app, const std::string& flag, const std::string& form,
             absl::StatusOr<MetadataEdit> (*parse)(std::string_view),
             std::vector<MetadataEdit>& edits, const std::string& help) {
  const auto store = [flag, parse, &edits](const std::string& text) {
    absl::StatusOr<MetadataEdit> edit = parse(text);
    if (!edit.ok())
      throw CLI::ValidationError(flag, std::string(edit.status().message()));
    edits.push_back(*std::move(edit));
  };
  app.add_option_function<std::string>(flag, store, help)
      ->trigger_on_parse()
      ->type_name(form)
      ->group("GGUF");
}

void AddEdits(CLI::App& app, std::vector<MetadataEdit>& edits) {
  AddEdit(app, "--set", "KEY=VALUE", ParseSetting, edits,
          "Set a key; KEY:TYPE=VALUE gives its type");
  AddEdit(app, "--set-file", "KEY=PATH", ReadSetting, edits,
          "Set a key to the text of a file");
  const auto removal = [](std::string_view key) {
    return absl::StatusOr<MetadataEdit>(MetadataEdit{std::string(key)});
  };
  AddEdit(app, "--remove", "KEY", removal, edits,
          "Remove a key; KEY* removes all that start so");
}

void AddTied(CLI::App& app, std::optional<Tied>& tied) {
  const auto store = [&tied](const std::string& text) {
    if (text != "once" && text != "all")
      throw CLI::ValidationError("--tied",
                                 "expected once or all, found " + Quote(text));
    tied = text == "once" ? Tied::kOnce : Tied::kAll;
  };
  app.add_option_function<std::string>(
         "--tied", store, "Write tied tensors under one name, or all")
      ->type_name("once|all");
}

void Define(CLI::App& app, ConvertArguments& convert) {
  ConvertOptions& options = convert.options;
  app.add_option("SOURCE", convert.source,
                 "A model, a repository's folder, a URL or -")
      ->required()
      ->type_name("");
  app.add_option("DESTINATION", convert.destination,
                 "The file or the folder to write")
      ->required()
      ->type_name("");
  app.add_option("--to", options.to, "The format (default: by extension)")
      ->type_name("FORMAT");
  AddDType(app, options.dtype, "Convert floating-point tensors to this type");
  AddKey(app, convert.open);
  AddList(app, "--strip-prefix", options.strip_prefixes,
          "Take this off the tensors' names")
      ->type_name("TEXT");
  AddTied(app, options.tied);
  AddSize(app, "--max-shard-size", options.max_shard_size_bytes,
          "Write shards of at most 5GB, 500MiB, ...");
  app.add_flag("--skip-unreadable", options.skip_unreadable,
               "Leave out tensors that cannot be carried");
  app.add_flag_callback(
      "--no-sync", [&options] { options.write.sync = false; },
      "Do not wait for the disk");
  AddEdits(app, options.edits);
  AddSize(app, "--size-threshold", options.size_threshold_bytes,
          "Smaller tensors stay in the model (256)")
      ->group("ONNX");
  app.add_flag("--convert-attributes", options.convert_attributes,
               "Move attribute tensors out too")
      ->group("ONNX");
  app.add_flag("--force", convert.force,
               "Replace an unrelated file of the data's name")
      ->group("ONNX");
  AddOpenOptions(app, convert.open);
  app.parse_complete_callback([&convert] {
    convert.writes_folder =
        convert.source != "-" &&
        IsFolderConversion(convert.source, convert.destination,
                           convert.options);
  });
  app.footer(
      "Formats: safetensors, torchlean; from GGUF, gguf; from ONNX, protobuf,\n"
      "textproto, json. A folder becomes a repository without pickles or "
      "code.");
}

void Define(CLI::App& app, ExplainArguments& explain) {
  app.add_option("RULE", explain.rule, "A rule id; without one, all are listed")
      ->type_name("");
}

void Define(CLI::App& app, CompletionArguments& completion) {
  app.add_option("SHELL", completion.shell, "bash, zsh or fish")
      ->required()
      ->type_name("");
  app.parse_complete_callback(
      [&] { completion.usage = UsageOf(*app.get_parent()); });
}

void Define(CLI::App& app, ManArguments& man) {
  app.parse_complete_callback([&] { man.usage = UsageOf(*app.get_parent()); });
}

// The Python package's launcher takes this command before we start.
void AddRun(CLI::App& app) {
  CLI::App& run =
      *app.add_subcommand("run",
                          "Run a Python program, and check what it loads")
           ->group("Commands");
  run.add_flag("-m", "PROGRAM is a module");
  run.add_option("PROGRAM", "A script, and then its arguments")
      ->required()
      ->type_name("");
  run.preparse_callback([](size_t /*arguments*/) {
    throw CLI::ValidationError(
        "run", "needs the `tensorgate` command that pip installs");
  });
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

Arguments ParseArguments(int argc, char** argv) {
  Arguments chosen = {Finished{kTrouble}};
  CLI::App app(
      "Checks, reads and converts untrusted model files without running them.",
      "tensorgate");
  app.set_version_flag("--version", absl::StrCat("tensorgate ", kVersion));
  app.add_flag("-v,--verbose", chosen.verbose,
               "Say which parts of the sandbox are active");
  app.footer(
      "URLs and `run` need the command that pip installs.\n"
      "Exit status: 0 ok, 1 unsafe or invalid, 2 unchecked or wrong usage.");
  app.failure_message(FailureMessage);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  app.get_formatter()->right_column_width(47);
  AddCommand<CheckArguments>(app, "check", "Give a verdict on each model",
                             chosen);
  AddCommand<LockArguments>(app, "lock", "Record a folder that passes", chosen);
  AddCommand<VerifyArguments>(app, "verify",
                              "Hold a folder to a lock or a signature", chosen);
  AddCommand<InspectArguments>(app, "inspect",
                               "Show a model's structure and metadata", chosen);
  AddCommand<ExtractArguments>(app, "extract", "Write one tensor's bytes",
                               chosen);
  AddCommand<ConvertArguments>(
      app, "convert", "Convert or repair a model or a repository", chosen);
  AddCommand<DiffArguments>(app, "diff", "Compare two models", chosen);
  AddCommand<ExplainArguments>(app, "explain", "Say what a rule means", chosen);
  AddRun(app);
  AddCommand<CompletionArguments>(app, "completion",
                                  "Print a shell's completion script", chosen);
  AddCommand<ManArguments>(app, "man", "Print the manual page", chosen);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) std::cerr << app.help();
  } catch (const CLI::ParseError& error) {
    return {Finished{app.exit(error) == 0 ? kSuccess : kTrouble}};
  }
  return chosen;
}

}  // namespace tensorgate::cli
