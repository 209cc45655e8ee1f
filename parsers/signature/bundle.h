// The outside of an OpenSSF model signature: a Sigstore bundle around a DSSE
// envelope.
//
//   {"mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
//    "verificationMaterial": {"publicKey": {"hint": HEX}, "tlogEntries": []},
//    "dsseEnvelope": {"payload": BASE64, "payloadType": TYPE,
//                     "signatures": [{"sig": BASE64, "keyid": ""}]}}
//
// The signature covers only the payload and its type. So that no other part can
// be changed unnoticed, unknown keys and odd Base64 are errors.
#ifndef TENSORGATE_PARSERS_SIGNATURE_BUNDLE_H_
#define TENSORGATE_PARSERS_SIGNATURE_BUNDLE_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

inline constexpr std::string_view kInTotoType = "application/vnd.in-toto+json";

struct SignatureBundle {
  // An in-toto statement; see statement.h.
  std::string payload;
  // ECDSA, in DER.
  std::string signature;
  // What the bundle says of the key: the SHA-256 of its PEM text, or in older
  // bundles that text and the name of the algorithm.
  std::optional<std::string> key_hint;
  std::optional<std::string> key_id;
  std::optional<std::string> key_text;
  std::optional<std::string> key_details;
};

// A bundle of another mode than a key's is `unsupported-signature`.
absl::StatusOr<SignatureBundle> ParseSignatureBundle(ByteSpan json,
                                                     Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_SIGNATURE_BUNDLE_H_
