#ifndef TENSORGATE_OBJECTS_SKOPS_SCHEMA_H_
#define TENSORGATE_OBJECTS_SKOPS_SCHEMA_H_

#include "absl/status/statusor.h"
#include "objects/checkpoint_reader.h"
#include "objects/graph_writer.h"
#include "objects/skops_members.h"
#include "parsers/json/json_tree.h"

namespace tensorgate::objects {

// Records what skops.io.load would build from `schema`, and applies the pickle
// policy to it, also if that fails halfway. `origin` is the schema's.
absl::StatusOr<Ref> ReadSkopsSchema(const JsonNode& schema,
                                    const Origin& origin,
                                    CheckpointReader& reader,
                                    GraphWriter& writer, SkopsMembers& members);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_SKOPS_SCHEMA_H_
