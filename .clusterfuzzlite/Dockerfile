FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
COPY . $SRC/tensorgate
WORKDIR $SRC/tensorgate
RUN tools/environment
COPY fuzz/oss-fuzz/build.sh $SRC/
