# The folders mirror those of the source. Each one that holds a *_test.cpp becomes an executable, such as
# solvers_stepping_tests, built from the sources directly in it.

find_package(GTest REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

add_library(bondsim_test_settings INTERFACE)
target_compile_definitions(bondsim_test_settings INTERFACE
  BONDSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  BONDSIM_PROGRAM="$<TARGET_FILE:bondsim_program>")
if(BONDSIM_SANITIZE)
  target_compile_definitions(bondsim_test_settings INTERFACE BONDSIM_SANITIZED)
endif()
# Compiling the tests takes longer than running them.
target_compile_options(bondsim_test_settings INTERFACE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(bondsim_test_settings INTERFACE
  bondsim::bondsim GTest::gmock nlohmann_json::nlohmann_json BondsimKLU::KLU SUNDIALS::cvodes SUNDIALS::idas)

add_library(bondsim_test_support STATIC)
bondsim_add_sources(bondsim_test_support support)
bondsim_apply_build_settings(bondsim_test_support)
target_link_libraries(bondsim_test_support PRIVATE bondsim_test_settings)

file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
list(TRANSFORM folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES folders)

foreach(folder IN LISTS folders)
  string(MAKE_C_IDENTIFIER "${folder}_tests" target)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BONDSIM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  bondsim_apply_build_settings(${target})
  target_link_libraries(${target} PRIVATE bondsim_test_support bondsim_test_settings GTest::gmock_main)
  add_dependencies(${target} bondsim_program)
  gtest_discover_tests(${target} TEST_PREFIX ${folder}/ DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endforeach()

bondsim_optimise_under_sanitizers(oracle_tests)

# Debian's python3-jsonschema and python3-yaml belong to the system's Python, so that comes first.
find_program(BONDSIM_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(script schema docs)
  add_test(NAME models/std/${script}
    COMMAND "${BONDSIM_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/models/std/${script}_test.py" $<TARGET_FILE:bondsim_program>)
endforeach()

add_test(NAME includes COMMAND "${BONDSIM_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/includes_test.py")

add_subdirectory(package)

# The example is a project of its own. This target, which nothing builds, gives the linter its compiler flags.
file(GLOB example_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tools/example/*.cpp")
add_library(example_objects OBJECT EXCLUDE_FROM_ALL ${example_sources})
bondsim_apply_build_settings(example_objects)
target_link_libraries(example_objects PRIVATE bondsim::bondsim)

# One test for each problem of the work-precision benchmark.
file(GLOB benchmark_problems CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tools/bench/problems/*.yaml")
foreach(model IN LISTS benchmark_problems)
  cmake_path(GET model STEM problem)
  add_test(NAME work_precision/${problem} COMMAND "${BONDSIM_PYTHON}" -B
    "${CMAKE_CURRENT_SOURCE_DIR}/work_precision/work_precision_test.py" $<TARGET_FILE:bondsim_program> ${problem})
  set_tests_properties(work_precision/${problem} PROPERTIES TIMEOUT 300)
endforeach()

foreach(family shockley pn_diode ideal_diode transistors pipes hydraulics heat reactions clutches stiction drives)
  add_test(NAME families/${family} COMMAND "${BONDSIM_PYTHON}" -B
    "${CMAKE_CURRENT_SOURCE_DIR}/families/families_test.py" $<TARGET_FILE:bondsim_program> ${family})
  set_tests_properties(families/${family} PROPERTIES TIMEOUT 300)
endforeach()
