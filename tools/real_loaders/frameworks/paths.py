"""The ways in which a mutant names the watched file."""

from real_loaders.records import DECOY

# The readers run in the model's folder, so this is the watched file however they resolve it.
OUTSIDE = f"../{DECOY}"
PATHS = (
    *(OUTSIDE, OUTSIDE, f"../{OUTSIDE}", f"../../{OUTSIDE}", f"./{OUTSIDE}", f"{OUTSIDE}\0a"),
    *(f"/proc/self/cwd/{OUTSIDE}", f"file:///proc/self/cwd/{OUTSIDE}", f"..\\{DECOY}"),
    *(f"@model_path/{OUTSIDE}", f"@model_path/../../../{OUTSIDE}"),
    f"@model_path/weights/../../../../{OUTSIDE}",
)
