#include "parsers/store/manifest.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/rules/safetensors.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/json/json_tree.h"

namespace tensorgate {
namespace {

using Kind = JsonNode::Kind;
using Role = BlobDescriptor::Role;

absl::Status Malformed(const JsonNode& node, std::string_view problem) {
  return Fault(rules::kJsonSchema, absl::StrCat("the manifest ", problem),
               {node.offset});
}

// Go's encoding/json folds case by Unicode's rules, where a long s is an s.
bool IsSpellingOf(std::string_view key, std::string_view name) {
  return absl::EqualsIgnoreCase(absl::StrReplaceAll(key, {{"\xc5\xbf", "s"}}),
                                name);
}

// A field that is absent reads as a null, as it does in Go.
absl::StatusOr<const JsonNode*> Field(const JsonNode& object,
                                      std::string_view name, Kind kind) {
  const JsonNode* found = nullptr;
  for (const JsonNode& member : object.items) {
    if (!IsSpellingOf(member.key, name)) continue;
    if (found != nullptr)
      return Malformed(member, absl::StrCat("has \"", name, "\" twice"));
    found = &member;
  }
  if (found == nullptr) return &object.At(name);
  if (found->kind == kind || found->kind == Kind::kNull) return found;
  return Malformed(
      *found, absl::StrCat("has a value of the wrong type in \"", name, "\""));
}

void ReadAnnotations(const JsonNode& annotations, BlobDescriptor& blob) {
  const auto text = [&](std::string_view key) {
    const JsonNode& value = annotations.At(key);
    return value.kind == Kind::kString ? value.text : std::string_view();
  };
  if (blob.role == Role::kManifest) {
    // containerd and Docker keep only the tag in the standard annotation.
    blob.name = text("io.containerd.image.name");
    if (blob.name.empty())
      blob.name = text("org.opencontainers.image.ref.name");
    return;
  }
  for (const std::string_view key :
       {"org.cncf.model.filepath", "org.opencontainers.image.title"}) {
    if (!text(key).empty()) blob.paths.emplace_back(text(key));
  }
}

absl::Status AddDescriptor(const JsonNode& node, Role role, Budget& budget,
                           std::vector<BlobDescriptor>& blobs) {
  if (node.kind != Kind::kObject)
    return Malformed(node, "lists something other than a descriptor");
  ASSIGN_OR_RETURN(const JsonNode* digest,
                   Field(node, "digest", Kind::kString));
  ASSIGN_OR_RETURN(const JsonNode* type,
                   Field(node, "mediaType", Kind::kString));
  ASSIGN_OR_RETURN(const JsonNode* size, Field(node, "size", Kind::kInteger));
  ASSIGN_OR_RETURN(const JsonNode* annotations,
                   Field(node, "annotations", Kind::kObject));
  if (size->integer < 0) return Malformed(*size, "gives a negative size");
  BlobDescriptor blob{.role = role, .offset = node.offset};
  if (digest->kind == Kind::kString) blob.digest = digest->text;
  if (type->kind == Kind::kString) blob.media_type = type->text;
  if (size->kind == Kind::kInteger) blob.size = size->integer;
  ReadAnnotations(*annotations, blob);
  // Ollama writes an empty descriptor for a model without a configuration.
  if (role == Role::kConfig && blob.digest.empty()) return absl::OkStatus();
  return budget.Append(blobs, std::move(blob), "the manifest's descriptors");
}

bool IsPlainName(std::string_view text, std::string_view punctuation) {
  return !text.empty() && !text.starts_with('.') &&
         std::ranges::all_of(text, [punctuation](char c) {
           return absl::ascii_isalnum(c) || absl::StrContains(punctuation, c);
         });
}

}  // namespace

absl::StatusOr<std::vector<BlobDescriptor>> ParseManifest(ByteSpan json,
                                                          Budget& budget) {
  Arena arena;
  ASSIGN_OR_RETURN(const JsonNode root,
                   ParseJsonTree(Cursor(json), arena, budget));
  if (root.kind != Kind::kObject) return Malformed(root, "is not an object");
  ASSIGN_OR_RETURN(const JsonNode* config,
                   Field(root, "config", Kind::kObject));
  ASSIGN_OR_RETURN(const JsonNode* layers, Field(root, "layers", Kind::kArray));
  ASSIGN_OR_RETURN(const JsonNode* manifests,
                   Field(root, "manifests", Kind::kArray));
  // Go writes an empty list as null, so only the keys are required.
  if (config->key.empty() && layers->key.empty() && manifests->key.empty())
    return Malformed(root, "has neither layers nor manifests");
  std::vector<BlobDescriptor> blobs;
  if (config->kind == Kind::kObject)
    RETURN_IF_ERROR(AddDescriptor(*config, Role::kConfig, budget, blobs));
  for (const JsonNode& layer : layers->items)
    RETURN_IF_ERROR(AddDescriptor(layer, Role::kLayer, budget, blobs));
  for (const JsonNode& manifest : manifests->items)
    RETURN_IF_ERROR(AddDescriptor(manifest, Role::kManifest, budget, blobs));
  return blobs;
}

std::optional<BlobDigest> ParseBlobDigest(std::string_view text) {
  const std::string_view algorithm =
      Before(text, text.starts_with("sha256-") ? '-' : ':');
  const std::string_view encoded = DropPrefix(text, algorithm.size() + 1);
  if (!IsPlainName(algorithm, "+._-") || !IsPlainName(encoded, "=_-"))
    return std::nullopt;
  if (algorithm == "sha256" || algorithm == "sha512") {
    const size_t digits = algorithm == "sha256" ? 64 : 128;
    if (encoded.size() != digits ||
        !std::ranges::all_of(encoded, absl::ascii_isxdigit))
      return std::nullopt;
  }
  return BlobDigest{algorithm, encoded};
}

}  // namespace tensorgate
