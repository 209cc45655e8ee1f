"""Precompiles third-party headers, which are four fifths of a typical file's compile time."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

def _precompiled_header_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    output = ctx.actions.declare_file(ctx.label.name + ".pch")
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        use_pic = True,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ctx.attr.copts,
    )
    action = {"action_name": "c++-compile", "feature_configuration": features}

    # Read from a pipe, the headers leave no sandbox path in the result.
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
        inputs = depset(ctx.files.headers, transitive = [toolchain.all_files]),
        outputs = [output],
        mnemonic = "CppPrecompile",
    )
    return DefaultInfo(files = depset([output]))

precompiled_header = rule(
    _precompiled_header_impl,
    attrs = {
        "copts": attr.string_list(),
        "headers": attr.label_list(allow_files = True),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
