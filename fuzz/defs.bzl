"""Declares a fuzz target for both engines, and the test that replays its corpus."""

load("//tools/build:defs.bzl", "tg_library")

def tg_fuzz_target(name, corpus, dictionary = None, deps = []):
    """NAME.cc defines LLVMFuzzerTestOneInput. tools/fuzz runs it.

    Args:
      name: ends in _fuzzer.
      corpus: the folders under corpus/ that seed it; new inputs belong to the first.
        "all" adds every folder's named seeds.
      dictionary: a file of tokens in libFuzzer's syntax.
      deps: what NAME.cc needs besides //fuzz:oracle.
    """
    tg_library(name = name + "_lib", srcs = [name + ".cc"], deps = deps + ["//fuzz:oracle"], alwayslink = True)
    native.cc_test(
        name = name + "_test",
        data = ["//corpus:%s_seeds" % folder for folder in corpus],
        env = {"CORPUS": " ".join(corpus), "FUZZ_EVERY_ORACLE": "1", "RC_PARAMS": "seed=1 max_success=300"},
        deps = [name + "_lib", "//fuzz:replay"],
    )
    native.cc_binary(
        name = name,
        # Bazel sorts tags, so the first folder has one of its own.
        tags = ["manual", "fuzzer", "found=" + corpus[0]] + ["corpus=" + folder for folder in corpus] +
               (["whole_model"] if "//fuzz:model_oracle" in deps else []) +
               (["dictionary=%s/%s" % (native.package_name(), dictionary)] if dictionary else []),
        deps = [name + "_lib", "//fuzz:engine"],
    )
