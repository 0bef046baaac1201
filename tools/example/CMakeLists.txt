# A project of its own, which uses an installed bondsim:
#   cmake -S tools/example -B example-build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build example-build
cmake_minimum_required(VERSION 3.22)
project(bondsim_example LANGUAGES CXX)

if(NOT TARGET bondsim::bondsim)
  find_package(bondsim 0.1 REQUIRED)
endif()

# A shared library, as a plug-in or a Python module would be. An executable links bondsim in the same way.
add_library(studies SHARED controller.cpp own_integrator.cpp own_law.cpp)
target_link_libraries(studies PRIVATE bondsim::bondsim)

add_executable(example main.cpp)
target_link_libraries(example PRIVATE studies)
