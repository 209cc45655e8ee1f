// The settings that make an allowed class run code or open a file.
#ifndef TENSORGATE_VALIDATORS_KERAS_SETTINGS_H_
#define TENSORGATE_VALIDATORS_KERAS_SETTINGS_H_

#include <string_view>

#include "parsers/json/json_tree.h"
#include "validators/keras/reporter.h"

namespace tensorgate::keras {

// Checks one argument of a constructor, whichever class that belongs to.
void CheckSetting(const JsonNode& setting, bool is_of_hub, Reporter& reporter);

// Checks the layers that call what their settings name. Returns whether the
// setting "function" has been judged with that.
bool CheckCallingLayer(std::string_view class_name, const JsonNode& settings,
                       Reporter& reporter);

// Judges the paths in the outermost object of a preset's file.
void CheckPresetFiles(const JsonNode& root, Reporter& reporter);

}  // namespace tensorgate::keras

#endif  // TENSORGATE_VALIDATORS_KERAS_SETTINGS_H_
