// The input is tried as a bundle and as a statement, since no mutation of a
// payload would get past the key.
//
// Oracles: only one payload verifies, the one that the key signed; and the
// files of a consistent statement are exactly those that it names.
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "fuzz/oracle.h"
#include "parsers/signature/bundle.h"
#include "parsers/signature/statement.h"
#include "validators/signature/public_key.h"
#include "validators/signature/signed_files.h"

namespace tensorgate::fuzz {
namespace {

// tools/corpus/admission_seeds.py has its one signature.
constexpr std::string_view kKey = R"(-----BEGIN PUBLIC KEY-----
MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEP/igRvIgjNiyU0H9X3xhNqfNQ+4l
PZ/N7io51BPRMxgeONZxpcFsrd5us7Q5drMHLZR8QK0xbid5dI6/siLbpg==
-----END PUBLIC KEY-----
)";
constexpr std::string_view kSignedPayload = "{}";

void TryAsStatement(ByteSpan json) {
  Budget budget(kLimits);
  const auto statement = ParseSignedStatement(json, budget);
  CheckNotInternal(statement.status());
  if (!statement.ok()) return;
  const auto files = CheckStatement(*statement);
  CheckNotInternal(files.status());
  if (!files.ok()) return;
  std::set<std::string> named;
  for (const SignedResource& resource : statement->resources) {
    const bool is_shard = statement->shard_size > 0;
    const std::string path =
        is_shard ? resource.name.substr(0, resource.name.find(':'))
                 : resource.name;
    FUZZ_CHECK(files->digests.contains(path), path);
    FUZZ_CHECK(is_shard || files->digests.at(path) == resource.digest, path);
    named.insert(path);
  }
  FUZZ_CHECK(named.size() == files->digests.size(), "a file from nowhere");
}

void TryAsBundle(ByteSpan json) {
  static const auto* const key =
      new PublicKey(PublicKey::FromPem(AsBytes(kKey)).value());
  Budget budget(kLimits);
  const auto bundle = ParseSignatureBundle(json, budget);
  CheckNotInternal(bundle.status());
  if (!bundle.ok()) return;
  FUZZ_CHECK(!key->Verify(*bundle).ok() || bundle->payload == kSignedPayload,
             bundle->payload);
  TryAsStatement(AsBytes(bundle->payload));
}

}  // namespace
}  // namespace tensorgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tensorgate::fuzz::TryAsBundle({data, size});
  tensorgate::fuzz::TryAsStatement({data, size});
  tensorgate::fuzz::CheckNotInternal(
      tensorgate::PublicKey::FromPem({data, size}).status());
  return 0;
}
