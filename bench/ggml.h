// ggml, loaded at run time so that building needs none of it.
#ifndef TENSORGATE_BENCH_GGML_H_
#define TENSORGATE_BENCH_GGML_H_

#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "absl/strings/ascii.h"
#include "tensorgate/dtype.h"

namespace tensorgate {

class Ggml {
 public:
  using ToFloat = void (*)(const void* blocks, float* out, int64_t elements);

  // Exits if `path` is not a shared library.
  explicit Ggml(const char* path) : library_(dlopen(path, RTLD_NOW)) {
    if (library_ != nullptr) return;
    std::fprintf(stderr, "%s\n", dlerror());
    std::exit(2);
  }

  // The function behind the type's `to_float`; null if this ggml has none.
  ToFloat Dequantizer(DType dtype) const {
    std::string name = absl::AsciiStrToLower(Name(dtype));
    if (name.ends_with("_k")) name.back() = 'K';
    return Symbol<ToFloat>("dequantize_row_" + name);
  }

  // gguf_init_from_file without reading tensors. Null if ggml refuses the file.
  std::shared_ptr<void> Open(const char* path) const {
    struct Parameters {
      bool no_alloc;
      void* context;
    };
    void* const gguf = Symbol<void* (*)(const char*, Parameters)>(
        "gguf_init_from_file")(path, {true, nullptr});
    return {gguf, Symbol<void (*)(void*)>("gguf_free")};
  }

 private:
  template <typename Function>
  Function Symbol(const std::string& name) const {
    return reinterpret_cast<Function>(dlsym(library_, name.c_str()));
  }

  void* library_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BENCH_GGML_H_
