// Every C++ header includes this one, and is empty before C++20, so that the
// error below is not buried under a hundred others.
#ifndef TENSORGATE_LANGUAGE_H_
#define TENSORGATE_LANGUAGE_H_

#if __cplusplus >= 202002L
#define TENSORGATE_HAS_CXX20 1
#else
#error "tensorgate's C++ headers need C++20: compile with -std=c++20"
#endif

#endif  // TENSORGATE_LANGUAGE_H_
