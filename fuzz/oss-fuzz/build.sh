#!/bin/bash -eu
# Copyright 2026 The tensorgate authors
#
# Licensed under the Apache License, Version 2.0 (the "License");
# you may not use this file except in compliance with the License.
# You may obtain a copy of the License at
#
#     http://www.apache.org/licenses/LICENSE-2.0
#
# Unless required by applicable law or agreed to in writing, software
# distributed under the License is distributed on an "AS IS" BASIS,
# WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
# See the License for the specific language governing permissions and
# limitations under the License.

# Builds every fuzz target into $OUT, for OSS-Fuzz and ClusterFuzzLite. Runs in the checkout.

if [[ $SANITIZER == memory ]]; then
  echo "MSan needs every library instrumented, and tensorgate's are prebuilt." >&2
  exit 1
fi

environment=$(tools/environment)
# Bazel takes one compiler. It must link as C++, and is handed no C file.
export TENSORGATE_CC
TENSORGATE_CC=$(command -v "$CXX")
# The prebuilt libraries need libstdc++. Bazel learns the include folders from this flag.
export BAZEL_CXXOPTS=-stdlib=libstdc++

# The compiler is not the pinned one, which the precompiled headers and the warnings are for.
flags=(--config=sanitizer --config=portable --features=-layering_check)
# shellcheck disable=SC2016
flags+=(--linkopt=-stdlib=libstdc++ '--linkopt=-Wl,-rpath,$ORIGIN/lib')
for flag in $CFLAGS; do flags+=("--conlyopt=$flag"); done
for flag in $CXXFLAGS; do
  [[ $flag == -stdlib=* ]] || flags+=("--cxxopt=$flag" "--linkopt=$flag")
done
for flag in $LIB_FUZZING_ENGINE; do flags+=("--linkopt=$flag"); done

bazel() { tools/bazel --output_base="$WORK/bazel" "$@"; }
trap 'bazel shutdown' EXIT
fuzzers='attr(tags, "[\[ ]fuzzer[,\]]", //fuzz/...)'
bazel query "$fuzzers" --output=xml >"$WORK/targets.xml"
bazel query "$fuzzers" >"$WORK/targets.txt"
bazel build "${flags[@]}" --disk_cache= --spawn_strategy=local --symlink_prefix="$WORK/bazel-" \
  --target_pattern_file="$WORK/targets.txt"

PYTHONPATH=tools "$environment/bin/python" -m hardening.oss_fuzz "$WORK" "$environment" "$OUT"

if [[ $SANITIZER == coverage ]]; then
  # Bazel compiles as if in this folder.
  mkdir -p "$OUT/proc/self/cwd"
  find . \( -name '*.cc' -o -name '*.h' \) -exec cp --parents -t "$OUT/proc/self/cwd" {} +
fi
