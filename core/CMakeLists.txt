bondsim_add_public_headers()
bondsim_add_sources(bondsim src)
target_link_libraries(bondsim PUBLIC Eigen3::Eigen PRIVATE BondsimKLU::KLU)

if(BondsimSLEEF_FOUND)
  target_link_libraries(bondsim PRIVATE BondsimSLEEF::SLEEF)
  set_source_files_properties(src/program/vector_functions.cpp TARGET_DIRECTORY bondsim
    PROPERTIES COMPILE_DEFINITIONS BONDSIM_HAS_SLEEF)
endif()

# Machine code must round as the interpreter does, whatever processor that is compiled for.
set_source_files_properties(src/program/tape.cpp TARGET_DIRECTORY bondsim PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

if(BondsimAsmJit_FOUND)
  target_link_libraries(bondsim PRIVATE BondsimAsmJit::AsmJit)
  set_source_files_properties(src/program/machine_code.cpp TARGET_DIRECTORY bondsim
    PROPERTIES COMPILE_DEFINITIONS BONDSIM_HAS_ASMJIT)
  # Debian's AsmJit cannot go into a shared library. The library refers to its only user weakly, and this links it in.
  target_link_options(bondsim INTERFACE
    "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:LINKER:--undefined=bondsim_assemble>")
endif()
