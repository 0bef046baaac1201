cmake_minimum_required(VERSION 3.22)
project(bondsim VERSION 0.1.0 DESCRIPTION "Bond-graph simulation with an energy audit" LANGUAGES CXX)

option(BONDSIM_BUILD_PROGRAM "Build the bondsim program" ${PROJECT_IS_TOP_LEVEL})
option(BONDSIM_BUILD_TESTS "Build the tests, and the program that they run" ${PROJECT_IS_TOP_LEVEL})
option(BONDSIM_INSTALL "Install the library, its package and the program" ${PROJECT_IS_TOP_LEVEL})
option(BONDSIM_WERROR "Treat compiler warnings as errors" OFF)
set(BONDSIM_SANITIZE "" CACHE STRING "The sanitizers to build with, such as thread or address,undefined")

include(GNUInstallDirs)
include(tools/cmake/BuildSettings.cmake)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/tools/cmake")
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(yaml-cpp REQUIRED)
find_package(SUNDIALS REQUIRED COMPONENTS cvodes idas)
find_package(BondsimKLU REQUIRED)
find_package(Threads REQUIRED)

add_library(bondsim STATIC)
add_library(bondsim::bondsim ALIAS bondsim)
bondsim_apply_build_settings(bondsim)
set_target_properties(bondsim PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(bondsim PUBLIC cxx_std_20)
target_link_libraries(bondsim PRIVATE Threads::Threads)

add_subdirectory(core)
add_subdirectory(graph)
add_subdirectory(solvers)
add_subdirectory(tools)

if(BONDSIM_INSTALL)
  include(tools/cmake/Install.cmake)
endif()

if(BONDSIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
