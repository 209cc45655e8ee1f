#include "validators/signature/public_key.h"

#include <algorithm>
#include <array>
#include <climits>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/admission.h"
#include "base/status_macros.h"
#include "openssl/bio.h"
#include "openssl/core_names.h"
#include "openssl/err.h"
#include "openssl/evp.h"
#include "openssl/pem.h"
#include "validators/checksum.h"

namespace tensorgate {

struct PublicKey::Curve {
  std::string_view group;
  const EVP_MD* (*hash)();
  // Sigstore's name for the pair.
  std::string_view details;
};

namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

constexpr std::array<PublicKey::Curve, 3> kCurves = {
    {{"prime256v1", EVP_sha256, "PKIX_ECDSA_P256_SHA_256"},
     {"secp384r1", EVP_sha384, "PKIX_ECDSA_P384_SHA_384"},
     {"secp521r1", EVP_sha512, "PKIX_ECDSA_P521_SHA_512"}}};

// Without this, OpenSSL would ask on the terminal if given an encrypted key.
int NoPassword(char*, int, int, void*) { return -1; }

const PublicKey::Curve* CurveOf(const EVP_PKEY& key) {
  std::array<char, 64> group = {};
  EVP_PKEY_get_group_name(&key, group.data(), group.size(), nullptr);
  const auto curve = std::ranges::find(kCurves, std::string_view(group.data()),
                                       &PublicKey::Curve::group);
  return curve == kCurves.end() ? nullptr : &*curve;
}

absl::StatusOr<std::string> PemOf(EVP_PKEY& key) {
  const Bio out(BIO_new(BIO_s_mem()), BIO_free);
  if (out == nullptr ||
      EVP_PKEY_set_utf8_string_param(&key,
                                     OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT,
                                     "uncompressed") != 1 ||
      PEM_write_bio_PUBKEY(out.get(), &key) != 1)
    return Fault(rules::kBadPublicKey, "OpenSSL cannot encode the key");
  char* text = nullptr;
  const auto length = BIO_get_mem_data(out.get(), &text);
  return std::string(text, length);
}

// DSSE's pre-authentication encoding, which binds the payload to its type.
std::string SignedBytes(const SignatureBundle& bundle) {
  return absl::StrCat("DSSEv1 ", kInTotoType.size(), " ", kInTotoType, " ",
                      bundle.payload.size(), " ", bundle.payload);
}

}  // namespace

absl::StatusOr<PublicKey> PublicKey::FromPem(ByteSpan pem) {
  // The host may use OpenSSL too, and must not find our errors in its queue.
  const absl::Cleanup forget_errors = ERR_clear_error;
  const Bio in(BIO_new_mem_buf(pem.data(), static_cast<int>(std::min<size_t>(
                                               pem.size(), INT_MAX))),
               BIO_free);
  PublicKey key;
  if (in != nullptr)
    key.key_.reset(PEM_read_bio_PUBKEY(in.get(), nullptr, NoPassword, nullptr),
                   EVP_PKEY_free);
  if (key.key_ == nullptr)
    return Fault(rules::kBadPublicKey, "holds no public key in PEM form");
  key.curve_ = CurveOf(*key.key_);
  if (key.curve_ == nullptr)
    return Fault(rules::kBadPublicKey,
                 "the key is not for ECDSA on P-256, P-384 or P-521");
  ASSIGN_OR_RETURN(key.pem_, PemOf(*key.key_));
  return key;
}

absl::Status PublicKey::Verify(const SignatureBundle& bundle) const {
  const absl::Cleanup forget_errors = ERR_clear_error;
  ASSIGN_OR_RETURN(const std::string hint,
                   DigestOf(MemorySource(AsBytes(pem_)), Hash::kSha256));
  if (bundle.key_hint.value_or(hint) != hint ||
      bundle.key_id.value_or(hint) != hint ||
      bundle.key_text.value_or(pem_) != pem_ ||
      (bundle.key_details && *bundle.key_details != curve_->details))
    return Fault(rules::kBadSignature, "the signature names another key");
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(
      EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const std::string message = SignedBytes(bundle);
  if (state != nullptr &&
      EVP_DigestVerifyInit(state.get(), nullptr, curve_->hash(), nullptr,
                           key_.get()) == 1 &&
      EVP_DigestVerify(state.get(), AsBytes(bundle.signature).data(),
                       bundle.signature.size(), AsBytes(message).data(),
                       message.size()) == 1)
    return absl::OkStatus();
  return Fault(rules::kBadSignature,
               "the signature does not match the key and the signed text");
}

}  // namespace tensorgate
