# Only for BONDSIM_FUZZ. In any other build, these sources are part of fuzz_tests.
add_executable(fuzzer fuzzer.cpp readers.cpp)
bondsim_apply_build_settings(fuzzer)
target_link_libraries(fuzzer PRIVATE bondsim::bondsim)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
