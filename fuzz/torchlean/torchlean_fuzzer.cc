// Oracles: those of a whole model, and an F32 state is written back byte for
// byte.
#include "fuzz/model_oracle.h"
#include "fuzz/oracle.h"
#include "writers/torchlean_writer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view file = tensorgate::AsText({data, size});
  const auto model =
      tensorgate::fuzz::ExerciseModel({data, size}, "model.tlf32");
  if (!model || !file.starts_with("TLSF32B") ||
      model->report().verdict != tensorgate::Verdict::kOk)
    return 0;
  tensorgate::StringSink again;
  FUZZ_CHECK(
      tensorgate::WriteTorchLean(model->tensors(), again, "", nullptr).ok());
  FUZZ_CHECK(again.contents() == file.substr(0, file.find("\n@@file ")));
  return 0;
}
