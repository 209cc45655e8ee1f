cmake_minimum_required(VERSION 3.16)
project(use CXX)

find_package(tensorgate 0.1 REQUIRED)
add_executable(use use.cc)
target_link_libraries(use PRIVATE tensorgate::tensorgate)
