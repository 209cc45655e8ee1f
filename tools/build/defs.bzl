"""The macros that every tensorgate target is declared with."""

load("@tensorgate_environment//:prefix.bzl", "PREFIX")

WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Wimplicit-fallthrough",
    "-Wshorten-64-to-32",
    "-Wno-missing-field-initializers",
    "-Werror",
]

# Optimizing a test's own code would take longer than running it.
TEST_COPTS = select({
    Label("//tools/build:sanitizer"): ["-O0", "-fno-sanitize=fuzzer-no-link"],
    "//conditions:default": [],
})

# Opening a checkpoint is millions of short calls. Each returns a Status, which makes it look too
# large to inline.
_INLINED_PACKAGES = [
    "containers",
    "loaders",
    "loaders/torch",
    "objects",
    "parsers/pickle",
    "parsers/zip",
    "validators/pickle",
    "validators/zip",
]
_INLINING = select({
    Label("//tools/build:optimized"): ["-O3", "-mllvm", "-inline-threshold=900"],
    "//conditions:default": [],
})

def _compiled_with(pch, copts, deps):
    pch = Label("//tools/build:" + pch)
    return {
        "additional_compiler_inputs": [pch],
        "copts": WARNINGS + copts + ["-include-pch", "$(location %s)" % pch],
        "deps": deps + [Label("//third_party:abseil")],
    }

def tg_library(name, copts = [], deps = [], **kwargs):
    """Product code: no exceptions. Abseil is always available."""
    if native.package_name() in _INLINED_PACKAGES:
        copts = copts + _INLINING
    native.cc_library(name = name, **(_compiled_with("library_pch", ["-fno-exceptions"] + copts, deps) | kwargs))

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
