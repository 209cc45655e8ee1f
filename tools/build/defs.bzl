"""The macros that every tensorgate target is declared with."""

load("@tensorgate_environment//:prefix.bzl", "PREFIX")

def _if_clang(values):
    """The values under --config=clang, which our .bazelrc turns on."""
    return select({Label("//tools/build:clang"): values, "//conditions:default": []})

# For every C++ file of ours. The macros below add them; a plain cc_* rule names them itself.
COPTS = [
    "-std=c++20",
    # The standard library's bounds assertions stay on in release builds.
    "-D_GLIBCXX_ASSERTIONS",
] + _if_clang([
    "-Wall",
    "-Wextra",
    "-Wimplicit-fallthrough",
    "-Wshorten-64-to-32",
    "-Wno-missing-field-initializers",
    "-Werror",
])

LIBRARY_COPTS = COPTS + ["-fno-exceptions"]

# Optimizing a test's own code would take longer than running it.
TEST_COPTS = COPTS + select({
    Label("//tools/build:sanitizer"): ["-O0", "-fno-sanitize=fuzzer-no-link"],
    "//conditions:default": [],
})

_INLINE_HARD = select({
    Label("//tools/build:optimized_clang"): ["-O3", "-mllvm", "-inline-threshold=900"],
    "//conditions:default": [],
})

def _compiled_with(pch, copts, deps):
    pch = Label("//tools/build:" + pch)
    return {
        "additional_compiler_inputs": _if_clang([pch]),
        "copts": copts + _if_clang(["-include-pch", "$(location %s)" % pch]),
        "deps": deps + [Label("//third_party:abseil")],
        # As shared objects, our libraries would not name the prebuilt ones that they need.
        "linkstatic": True,
    }

def tg_library(name, copts = [], deps = [], inline_hard = False, **kwargs):
    """Product code: no exceptions. Abseil is always available.

    Args:
      name: the target.
      copts: flags besides LIBRARY_COPTS.
      deps: dependencies besides Abseil.
      inline_hard: for code that makes millions of short calls, as opening a checkpoint does. Each
        returns a Status, which otherwise makes it look too large to inline.
      **kwargs: passed to cc_library.
    """
    copts = LIBRARY_COPTS + copts + (_INLINE_HARD if inline_hard else [])
    native.cc_library(name = name, **(_compiled_with("library_pch", copts, deps) | kwargs))

def tg_test_library(name, deps = [], **kwargs):
    """Code for tests, with exceptions, GoogleTest and RapidCheck."""
    deps = deps + ["//third_party:gtest", "//third_party:rapidcheck"]
    native.cc_library(name = name, testonly = True, **(_compiled_with("test_pch", TEST_COPTS, deps) | kwargs))

def tg_test(name, srcs = None, deps = [], data = [], env = {}, **kwargs):
    """A GoogleTest binary, from NAME.cc unless srcs is given. Properties are seeded."""

    # Only cc_library takes a precompiled header as an input.
    tg_test_library(name = name + "_lib", srcs = srcs or [name + ".cc"], deps = deps, alwayslink = True)
    native.cc_test(
        name = name,
        deps = [name + "_lib", "//third_party:gtest_main"],
        data = data,
        env = {"RC_PARAMS": "seed=1"} | env,
        **kwargs
    )

def tg_pytest(name, srcs = None, data = [], env = {}, **kwargs):
    """A pytest run over NAME.py unless srcs is given."""
    srcs = srcs or [name + ".py"]
    native.sh_test(
        name = name,
        srcs = ["//tools/build:pytest.sh"],
        args = [PREFIX + "/bin/python"] + ["$(location %s)" % src for src in srcs],
        data = srcs + data,
        env = env,
        **kwargs
    )

def tg_benchmark(name, deps = [], **kwargs):
    """A Google Benchmark binary from NAME.cc."""
    tg_library(name = name + "_lib", srcs = [name + ".cc"], deps = deps + ["//third_party:benchmark"], alwayslink = True)
    native.cc_binary(name = name, deps = [name + "_lib"], **kwargs)
