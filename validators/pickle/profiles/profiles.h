// The profiles. docs/profiles.md says what a class must be to join one.
//
// A row has the form of those in allow_list.cc. The harness in
// tools/real_loaders reads these tables from the source.
#ifndef TENSORGATE_VALIDATORS_PICKLE_PROFILES_PROFILES_H_
#define TENSORGATE_VALIDATORS_PICKLE_PROFILES_PROFILES_H_

#include <span>

#include "validators/pickle/allow_list.h"

namespace tensorgate::pickle {

extern const Profile kDillProfile;
extern const Profile kJaggedProfile;
extern const Profile kJaxProfile;
extern const Profile kLayersProfile;
extern const Profile kLightningProfile;
extern const Profile kMlDtypesProfile;
extern const Profile kNumpyProfile;
extern const Profile kOmegaConfProfile;
extern const Profile kPythonProfile;
extern const Profile kScikitLearnProfile;
extern const Profile kScipyProfile;
extern const Profile kTorchaoProfile;
extern const Profile kTransformersProfile;

inline std::span<const Profile* const> AllProfiles() {
  static constexpr const Profile* kAll[] = {
      &kDillProfile,        &kJaggedProfile,    &kJaxProfile,
      &kLayersProfile,      &kLightningProfile, &kMlDtypesProfile,
      &kNumpyProfile,       &kOmegaConfProfile, &kPythonProfile,
      &kScikitLearnProfile, &kScipyProfile,     &kTorchaoProfile,
      &kTransformersProfile};
  return kAll;
}

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_PROFILES_PROFILES_H_
