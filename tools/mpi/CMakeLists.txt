# The module that `bondsim sweep` loads when mpirun or srun starts it.

set(BONDSIM_MPI AUTO CACHE STRING "Build the MPI module of sweep: ON, OFF, or AUTO for where MPI is found")
set(module_dir "${CMAKE_INSTALL_LIBDIR}/bondsim")
file(RELATIVE_PATH from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/bondsim")
set_source_files_properties(../src/sweeping/launcher.cpp TARGET_DIRECTORY bondsim_program
  PROPERTIES COMPILE_DEFINITIONS BONDSIM_MODULE_DIR="${from_program}")
target_link_libraries(bondsim_program PRIVATE ${CMAKE_DL_LIBS})

set(MPI_CXX_SKIP_MPICXX ON)
if(BONDSIM_MPI STREQUAL "AUTO")
  find_package(MPI 3 QUIET COMPONENTS CXX)
elseif(BONDSIM_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
endif()
if(NOT MPI_CXX_FOUND)
  return()
endif()

add_library(bondsim_mpi MODULE link.cpp)
bondsim_apply_build_settings(bondsim_mpi)
target_link_libraries(bondsim_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(bondsim_mpi PROPERTIES PREFIX "" OUTPUT_NAME bondsim-mpi SUFFIX .so
  LIBRARY_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:bondsim_program>" INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(bondsim_program bondsim_mpi)

if(BONDSIM_INSTALL)
  install(TARGETS bondsim_mpi DESTINATION "${module_dir}")
endif()
