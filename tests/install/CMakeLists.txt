cmake_minimum_required(VERSION 3.16)
project(use C CXX)

find_package(tensorgate 0.1 REQUIRED)
add_executable(use use.cc)
target_link_libraries(use PRIVATE tensorgate::tensorgate)

find_package(tensorgate-c 0.1 REQUIRED)
add_executable(use_c use.c)
target_link_libraries(use_c PRIVATE tensorgate::c)
