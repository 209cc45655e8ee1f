"""Links all of a cc_library's code into one shared library."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

# For target_compatible_with. A sanitized library loads only into a sanitized program.
WITHOUT_SANITIZERS = select({
    Label("//tools/build:sanitizer"): [Label("//tools/build:impossible")],
    "//conditions:default": [],
})

# cc_shared_library would drop whatever the top library's own objects do not refer to.
def _shared_library_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    inputs = ctx.attr.library[CcInfo].linking_context.linker_inputs.to_list()
    objects = [file for each in inputs for library in each.libraries for file in library.pic_objects]
    linked = cc_common.link(
        name = ctx.label.name,
        actions = ctx.actions,
        cc_toolchain = toolchain,
        feature_configuration = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain),
        output_type = "dynamic_library",
        compilation_outputs = cc_common.create_compilation_outputs(pic_objects = depset(objects)),
        user_link_flags = [flag for each in inputs for flag in each.user_link_flags] + [
            "-Wl,--version-script=" + ctx.file.exports.path,
            "-Wl,-Bsymbolic-functions",
            "-Wl,--no-undefined",
        ],
        additional_inputs = [ctx.file.exports] + [file for each in inputs for file in each.additional_inputs],
    )
    library = linked.library_to_link
    return DefaultInfo(files = depset([library.resolved_symlink_dynamic_library or library.dynamic_library]))

shared_library = rule(
    _shared_library_impl,
    attrs = {
        "exports": attr.label(allow_single_file = True, doc = "A linker version script."),
        "library": attr.label(providers = [CcInfo]),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
