# How bondsim's own targets are compiled. Nothing here but a sanitizer reaches a project that links the library.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

  find_program(BONDSIM_CCACHE ccache)
  if(BONDSIM_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "${BONDSIM_CCACHE}")
  endif()
endif()

if(BONDSIM_FUZZ)
  set(BONDSIM_SANITIZE fuzzer-no-link,address,undefined)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION")
endif()

function(bondsim_apply_build_settings target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  # Internal headers are included by their path from the root, such as "core/src/diagnostics/wording.hpp".
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wconversion $<$<BOOL:${BONDSIM_WERROR}>:-Werror>
      -fno-math-errno              # lets loops over sqrt vectorise
      -fno-semantic-interposition) # keeps inlining in position-independent code
  endif()
  if(BONDSIM_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${BONDSIM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    # This check of an object's bounds repeats AddressSanitizer's, and is slow to compile.
    if(BONDSIM_SANITIZE MATCHES "address")
      target_compile_options(${target} PRIVATE -fno-sanitize=object-size)
    endif()
    # An index past a vector's size but within its capacity is no fault to AddressSanitizer.
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    # Public, as whatever links the library needs the sanitizer's runtime.
    target_link_options(${target} PUBLIC -fsanitize=${BONDSIM_SANITIZE})
  endif()
  # GCC 12 warns of an overlap in every "text" + std::string (its bug 105651).
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# For a target that does the arithmetic: instrumented and not optimised, it would take too long.
function(bondsim_optimise_under_sanitizers target)
  if(BONDSIM_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Debug>:-O1>)
  endif()
endfunction()

# Makes the current folder's include/ part of the library's public headers.
function(bondsim_add_public_headers)
  target_include_directories(bondsim PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
  if(BONDSIM_INSTALL)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()

# Compiles the sources under `folder` into `target`. Most of the time goes into the libraries' headers, so the sources
# of each subfolder are compiled as one, and their private names must differ.
function(bondsim_add_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BONDSIM_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH group)
    cmake_path(RELATIVE_PATH group BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${group}" group)
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
