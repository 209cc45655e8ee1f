#include "parsers/signature/bundle.h"

#include <span>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/admission.h"
#include "base/status_macros.h"
#include "parsers/json/json_fields.h"
#include "parsers/json/json_tree.h"

namespace tensorgate {
namespace {

constexpr JsonNode::Kind kObject = JsonNode::Kind::kObject;
constexpr std::string_view kMediaType =
    "application/vnd.dev.sigstore.bundle.v0.3+json";

std::string ReadBase64(JsonFields& fields, std::string_view key) {
  const std::string_view text = fields.String(key);
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes) || absl::Base64Escape(bytes) != text)
    fields.Refuse(key, "is not Base64");
  return bytes;
}

std::optional<std::string> ReadIfSet(JsonFields& fields, std::string_view key) {
  if (!fields.Has(key) || fields.String(key).empty()) return std::nullopt;
  return std::string(fields.String(key));
}

absl::Status RefuseOtherModes(const JsonNode& material) {
  std::string_view mode;
  if (material.Find("certificate") != nullptr) mode = "Sigstore";
  if (material.Find("x509CertificateChain") != nullptr) mode = "certificate";
  if (mode.empty()) return absl::OkStatus();
  return Fault(rules::kUnsupportedSignature,
               absl::StrCat("the signature was made in ", mode,
                            " mode, and only key mode can be verified"),
               {material.offset});
}

void ReadMaterial(const JsonNode& node, SignatureBundle& bundle,
                  absl::Status& status) {
  JsonFields material(node, "the verification material", status);
  if (material.Has("tlogEntries") && !material.Array("tlogEntries").empty())
    material.Refuse("tlogEntries", "is not empty, as it is in key mode");
  JsonFields key(material.Member("publicKey", kObject), "the key", status);
  bundle.key_hint = ReadIfSet(key, "hint");
  bundle.key_details = ReadIfSet(key, "keyDetails");
  if (key.Has("rawBytes")) bundle.key_text = ReadBase64(key, "rawBytes");
  if (!bundle.key_hint && !bundle.key_text) key.Refuse("hint", "is empty");
  key.ExpectNoOthers();
  material.ExpectNoOthers();
}

void ReadEnvelope(const JsonNode& node, SignatureBundle& bundle,
                  absl::Status& status) {
  JsonFields envelope(node, "the envelope", status);
  if (envelope.String("payloadType") != kInTotoType)
    envelope.Refuse("payloadType", absl::StrCat("is not ", kInTotoType));
  bundle.payload = ReadBase64(envelope, "payload");
  const std::span<const JsonNode> signatures = envelope.Array("signatures");
  if (signatures.size() != 1)
    return envelope.Refuse("signatures", "does not hold one signature");
  JsonFields signature(signatures.front(), "the signature", status);
  bundle.signature = ReadBase64(signature, "sig");
  bundle.key_id = ReadIfSet(signature, "keyid");
  signature.ExpectNoOthers();
  envelope.ExpectNoOthers();
}

}  // namespace

absl::StatusOr<SignatureBundle> ParseSignatureBundle(ByteSpan json,
                                                     Budget& budget) {
  Arena arena;
  ASSIGN_OR_RETURN(const JsonNode root,
                   ParseJsonTree(Cursor(json), arena, budget));
  RETURN_IF_ERROR(RefuseOtherModes(root.At("verificationMaterial")));
  RETURN_IF_ERROR(budget.Charge(2 * json.size(), "the signature's payload"));
  absl::Status status;
  SignatureBundle bundle;
  JsonFields fields(root, "the bundle", status);
  if (fields.String("mediaType") != kMediaType)
    fields.Refuse("mediaType", absl::StrCat("is not ", kMediaType));
  ReadMaterial(fields.Member("verificationMaterial", kObject), bundle, status);
  ReadEnvelope(fields.Member("dsseEnvelope", kObject), bundle, status);
  fields.ExpectNoOthers();
  RETURN_IF_ERROR(status);
  return bundle;
}

}  // namespace tensorgate
