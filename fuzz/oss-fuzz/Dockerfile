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

FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
# To submit the project, give this the value of main_repo in project.yaml.
ARG MAIN_REPO
RUN git clone --depth 1 "$MAIN_REPO" $SRC/tensorgate
WORKDIR $SRC/tensorgate
RUN tools/environment
COPY build.sh $SRC/
