/* Checks, lists, reads and converts a model through the C interface.
 *   use MODEL DESTINATION */
#include <stdio.h>
#include <stdlib.h>

#include "tensorgate/c_api.h"

static void must(tensorgate_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", tensorgate_error_message(error));
  tensorgate_error_free(error);
  exit(2);
}

static void print_tensor(const tensorgate_model* model, size_t index) {
  tensorgate_tensor tensor = {.struct_size = sizeof tensor};
  must(tensorgate_model_tensor(model, index, &tensor));
  float* values = calloc(tensor.element_count + 1, sizeof(float));
  if (values == NULL) exit(2);
  must(tensorgate_model_read(model, index, "F32", values,
                             tensor.element_count * sizeof(float)));
  printf("%s %s %g\n", tensor.name, tensor.dtype, values[0]);
  free(values);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  tensorgate_report* report = NULL;
  must(tensorgate_check(argv[1], NULL, &report));
  const int verdict = tensorgate_report_verdict(report);
  tensorgate_report_free(report);
  if (verdict != TENSORGATE_OK) return 1;

  const tensorgate_open_options options = {.struct_size = sizeof options,
                                           .max_memory_bytes = 64 << 20};
  tensorgate_model* model = NULL;
  must(tensorgate_open(argv[1], &options, &model));
  for (size_t index = 0; index < tensorgate_model_tensor_count(model); ++index)
    print_tensor(model, index);
  must(tensorgate_model_convert(model, argv[2], NULL));
  tensorgate_model_free(model);
  return 0;
}
