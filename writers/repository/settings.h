#ifndef TENSORGATE_WRITERS_REPOSITORY_SETTINGS_H_
#define TENSORGATE_WRITERS_REPOSITORY_SETTINGS_H_

#include <string>
#include <string_view>

#include "tensorgate/options.h"
#include "writers/repository/survey.h"
#include "writers/ties.h"

namespace tensorgate::repository {

// What a config.json says of the weights beside it.
struct Settings {
  LoaderTies ties;
  bool is_of_diffusers = false;
  bool names_dtype = false;
  // The file that transformers loads in the place of the usual ones, if any.
  std::string weights_file;
};

// `folder` is empty or ends in a slash. If it has no config.json that is strict
// JSON, the settings are empty, so that nothing is assumed.
Settings SettingsIn(std::string_view folder, const Survey& survey,
                    const Limits& limits);

}  // namespace tensorgate::repository

#endif  // TENSORGATE_WRITERS_REPOSITORY_SETTINGS_H_
