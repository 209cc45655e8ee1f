"""Flags for files that Highway compiles once per instruction set."""

_TARGETS = "HWY_AVX2|HWY_AVX3|HWY_NEON|HWY_EMU128|HWY_SCALAR"

HIGHWAY_COPTS = [
    "'-DHWY_DISABLED_TARGETS=(~(%s))'" % _TARGETS,
    # Fused multiply-adds would make the targets differ in the last bit.
    "-ffp-contract=off",
]
