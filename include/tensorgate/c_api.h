/* The C interface, for C99 and later and for any C++. See docs/c.md.
 *
 * A function that can fail returns NULL on success, and otherwise an error that
 * the caller frees. None aborts or throws. After a failure, a handle that was
 * to be returned is NULL.
 *
 * Every struct starts with its size, so that releases can append fields: set
 * `struct_size` to its sizeof, and all else to zero, which means the default.
 * Options may be NULL. Many threads may use one handle, but not to free it.
 */
#ifndef TENSORGATE_C_API_H_
#define TENSORGATE_C_API_H_

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tensorgate_error tensorgate_error;
typedef struct tensorgate_report tensorgate_report;
typedef struct tensorgate_model tensorgate_model;

/* Verdicts, in rising order of concern. */
#define TENSORGATE_OK 0
#define TENSORGATE_UNCHECKED 1
#define TENSORGATE_INVALID 2
#define TENSORGATE_UNSAFE 3

/* Severities. */
#define TENSORGATE_NOTE 0
#define TENSORGATE_WARNING 1
#define TENSORGATE_ERROR 2

/* The codes of errors that callers tell apart. All codes are Abseil's. */
#define TENSORGATE_CANCELLED 1
#define TENSORGATE_INVALID_ARGUMENT 3
#define TENSORGATE_NOT_FOUND 5
#define TENSORGATE_RESOURCE_EXHAUSTED 8

/* Such as "0.1.0". */
const char* tensorgate_version(void);

/* ---- Errors. Their strings last until they are freed. ---- */

int tensorgate_error_code(const tensorgate_error* error);
/* Names the file, the place and the cause. Safe to print. */
const char* tensorgate_error_message(const tensorgate_error* error);
/* The id of the rule that was broken, or "" if the fault is not a file's. */
const char* tensorgate_error_rule(const tensorgate_error* error);
/* Like every function that frees, it ignores NULL. */
void tensorgate_error_free(tensorgate_error* error);

/* ---- Options. The fields mean what the flags of their names do. ---- */

/* Called from any thread, but by one at a time. It must return, and cancels by
 * returning nonzero. What a cancelled check has left is unchecked. */
typedef int (*tensorgate_progress)(void* context, uint64_t bytes_done,
                                   uint64_t bytes_total);

typedef struct tensorgate_open_options {
  size_t struct_size;
  /* These two lists end with NULL. */
  const char* const* allow_globals;
  const char* const* roots;
  const char* key;
  uint32_t threads;
  int32_t no_profiles;
  int32_t allow_hard_links;
  int32_t ignore_trailing_bytes;
  uint64_t max_memory_bytes;
  uint64_t max_header_bytes;
  uint64_t max_tensors;
  uint64_t max_rank;
  uint64_t max_depth;
  uint64_t max_files;
  uint64_t max_expanded_bytes;
  uint64_t max_work_bytes;
  uint64_t max_name_bytes;
} tensorgate_open_options;

typedef struct tensorgate_check_options {
  size_t struct_size;
  const tensorgate_open_options* open;
  int32_t quick;
  int32_t values;
  const char* sha256;
  /* These two lists end with NULL. */
  const char* const* include;
  const char* const* exclude;
  tensorgate_progress progress;
  void* progress_context;
} tensorgate_check_options;

typedef struct tensorgate_convert_options {
  size_t struct_size;
  const char* to;
  const char* dtype;
  uint64_t max_shard_size;
  int32_t skip_unreadable;
  int32_t no_sync;
  int32_t no_overwrite;
  int32_t reserved;
  tensorgate_progress progress;
  void* progress_context;
} tensorgate_convert_options;

/* ---- Checking. A bad file is a finding, and no error. ---- */

/* A model, or every model beneath a folder. */
tensorgate_error* tensorgate_check(const char* path,
                                   const tensorgate_check_options* options,
                                   tensorgate_report** report);
/* One file in memory. Loaders go by extensions, so give its `name` too. */
tensorgate_error* tensorgate_check_bytes(
    const char* name, const void* bytes, size_t size,
    const tensorgate_check_options* options, tensorgate_report** report);
void tensorgate_report_free(tensorgate_report* report);

/* The strings of these two last as long as the report. */
typedef struct tensorgate_file {
  size_t struct_size;
  const char* path;
  const char* format;
  size_t finding_count;
  uint64_t tensor_count;
  int32_t verdict;
  int32_t reserved;
} tensorgate_file;

typedef struct tensorgate_finding {
  size_t struct_size;
  const char* rule;
  /* The place and the cause. Safe to print. */
  const char* message;
  /* UINT64_MAX if it has none. */
  uint64_t offset;
  /* The names that it is about, for `allow_globals`. It ends with NULL. */
  const char* const* globals;
  int32_t severity;
  int32_t reserved;
} tensorgate_finding;

/* The worst of any file. TENSORGATE_UNCHECKED if there is none, or no report.
 */
int tensorgate_report_verdict(const tensorgate_report* report);
size_t tensorgate_report_file_count(const tensorgate_report* report);
tensorgate_error* tensorgate_report_file(const tensorgate_report* report,
                                         size_t index, tensorgate_file* file);
tensorgate_error* tensorgate_report_finding(const tensorgate_report* report,
                                            size_t file_index, size_t index,
                                            tensorgate_finding* finding);

/* ---- Reading. Nothing in a model is run, so an unsafe one opens too. ---- */

tensorgate_error* tensorgate_open(const char* path,
                                  const tensorgate_open_options* options,
                                  tensorgate_model** model);
/* The bytes are not copied, and must outlive the model. */
tensorgate_error* tensorgate_open_bytes(const void* bytes, size_t size,
                                        const tensorgate_open_options* options,
                                        tensorgate_model** model);
void tensorgate_model_free(tensorgate_model* model);

/* What opening found, as a report of one file. The model owns it. */
const tensorgate_report* tensorgate_model_report(const tensorgate_model* model);

/* Everything but the tensors, as a JSON object that the model owns. */
tensorgate_error* tensorgate_model_metadata(const tensorgate_model* model,
                                            const char** json);

/* Its pointers last as long as the model. */
typedef struct tensorgate_tensor {
  size_t struct_size;
  /* As stored, and followed by a NUL. It may hold any bytes, NUL included. */
  const char* name;
  size_t name_length;
  /* As in safetensors and ggml: "F32", "BF16", "Q4_K". */
  const char* dtype;
  size_t rank;
  const uint64_t* shape;
  uint64_t element_count;
  uint64_t byte_length;
  /* Zero if it is only listed, and every read would fail. */
  int32_t is_readable;
  int32_t reserved;
} tensorgate_tensor;

/* Tensors are numbered in the file's order. */
size_t tensorgate_model_tensor_count(const tensorgate_model* model);
tensorgate_error* tensorgate_model_tensor(const tensorgate_model* model,
                                          size_t index,
                                          tensorgate_tensor* tensor);
tensorgate_error* tensorgate_model_find(const tensorgate_model* model,
                                        const char* name, size_t name_length,
                                        size_t* index);

/* Fills `out` with row-major elements of `dtype`, or for NULL of the tensor's
 * own type. `size` is exactly theirs. After a failure, `out` may hold bytes
 * that were not verified. */
tensorgate_error* tensorgate_model_read(const tensorgate_model* model,
                                        size_t index, const char* dtype,
                                        void* out, size_t size);

/* Writes the model in another format, whole or not at all. */
tensorgate_error* tensorgate_model_convert(
    const tensorgate_model* model, const char* destination,
    const tensorgate_convert_options* options);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif /* TENSORGATE_C_API_H_ */
