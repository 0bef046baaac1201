# Configures only if add_subdirectory gives the library, and imposes nothing else.
cmake_minimum_required(VERSION 3.22)
project(embedding LANGUAGES CXX)

set(build_type_before "${CMAKE_BUILD_TYPE}")
add_subdirectory(../../.. bondsim)
add_subdirectory(../../../tools/example example)

if(NOT TARGET bondsim::bondsim)
  message(FATAL_ERROR "bondsim::bondsim is missing")
endif()
if(TARGET bondsim_program OR TARGET core_tests OR BONDSIM_WERROR)
  message(FATAL_ERROR "the program, the tests and -Werror must be off by default")
endif()
if(NOT "${CMAKE_BUILD_TYPE}" STREQUAL "${build_type_before}")
  message(FATAL_ERROR "the build type was changed")
endif()
