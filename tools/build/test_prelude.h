// Precompiled for every test, after library_prelude.h.
#ifndef TENSORGATE_TOOLS_BUILD_TEST_PRELUDE_H_
#define TENSORGATE_TOOLS_BUILD_TEST_PRELUDE_H_

#include <filesystem>
#include <fstream>
#include <thread>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "rapidcheck.h"
#include "rapidcheck/gtest.h"

#endif  // TENSORGATE_TOOLS_BUILD_TEST_PRELUDE_H_
