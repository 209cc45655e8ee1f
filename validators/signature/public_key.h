#ifndef TENSORGATE_VALIDATORS_SIGNATURE_PUBLIC_KEY_H_
#define TENSORGATE_VALIDATORS_SIGNATURE_PUBLIC_KEY_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "parsers/signature/bundle.h"
#include "tensorgate/buffer.h"

struct evp_pkey_st;

namespace tensorgate {

// The key that the user trusts.
class PublicKey {
 public:
  // Fails with `bad-public-key`.
  static absl::StatusOr<PublicKey> FromPem(ByteSpan pem);

  // Fails with `bad-signature` unless this key signed the bundle's payload, and
  // the bundle names no other key.
  absl::Status Verify(const SignatureBundle& bundle) const;

  struct Curve;

 private:
  std::shared_ptr<evp_pkey_st> key_;
  const Curve* curve_ = nullptr;
  // As OpenSSL writes it, which is the form that signers hash.
  std::string pem_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_SIGNATURE_PUBLIC_KEY_H_
