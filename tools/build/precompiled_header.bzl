"""Precompiles third-party headers, which are four fifths of a typical file's compile time."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

_LAYERING_OPTIONS = ["-Xclang", "-fno-cxx-modules", "-fmodules-strict-decluse"]

def _precompiled_header_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    libraries = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
    )
    output = ctx.actions.declare_file(ctx.label.name + ".pch")

    # Clang takes a precompiled header only if it was made with the same language options.
    copts = ctx.attr.copts + (_LAYERING_OPTIONS if "layering_check" in ctx.features else [])
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        system_include_directories = libraries.system_includes,
        use_pic = True,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + copts,
    )
    action = {"action_name": "c++-compile", "feature_configuration": features}

    # The result must hold no path into this action's sandbox. So our headers are read from a pipe,
    # and the libraries' headers are recorded under /proc/self/cwd, which is right in every sandbox.
    ctx.actions.run_shell(
        command = 'cat %s | "$@"' % " ".join([header.path for header in ctx.files.headers]),
        arguments = [cc_common.get_tool_for_action(**action)] + cc_common.get_memory_inefficient_command_line(variables = variables, **action) + [
            "-fpch-instantiate-templates",
            "-Xclang",
            "-fno-pch-timestamp",
            "-c",
            "-xc++-header",
            "-",
            "-o",
            output.path,
        ],
        inputs = depset(ctx.files.headers, transitive = [toolchain.all_files, libraries.headers]),
        env = {"PWD": "/proc/self/cwd"},
        outputs = [output],
        mnemonic = "CppPrecompile",
    )
    return DefaultInfo(files = depset([output]))

precompiled_header = rule(
    _precompiled_header_impl,
    attrs = {
        "copts": attr.string_list(),
        "deps": attr.label_list(providers = [CcInfo]),
        "headers": attr.label_list(allow_files = True),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
