# `compare` builds the baseline itself. This target, which nothing builds, gives the linter its compiler flags.
add_library(baseline_objects OBJECT baseline.cpp)
bondsim_apply_build_settings(baseline_objects)
target_link_libraries(baseline_objects PRIVATE SUNDIALS::cvodes BondsimKLU::KLU)

add_executable(bench_restarts library/restarts.cpp)
bondsim_apply_build_settings(bench_restarts)
target_link_libraries(bench_restarts PRIVATE bondsim::bondsim)
