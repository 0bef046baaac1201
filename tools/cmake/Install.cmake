# The package that find_package(bondsim) reads. Each folder installs its own headers.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/bondsim")

install(TARGETS bondsim EXPORT bondsim-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT bondsim-targets NAMESPACE bondsim:: DESTINATION "${package_dir}")

# The examples, the schema, and copies of std/ to read: the one that models use is built in.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/models/" DESTINATION "${CMAKE_INSTALL_DATADIR}/bondsim/models")

install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/bondsim")

configure_file("${CMAKE_CURRENT_LIST_DIR}/bondsim-config.cmake.in" "${PROJECT_BINARY_DIR}/bondsim-config.cmake" @ONLY)
# A program written for an earlier 0.x still compiles, so a request for one is met.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/bondsim-config-version.cmake" COMPATIBILITY SameMajorVersion)
install(FILES
  "${CMAKE_CURRENT_LIST_DIR}/FindBondsimAsmJit.cmake"
  "${CMAKE_CURRENT_LIST_DIR}/FindBondsimKLU.cmake"
  "${CMAKE_CURRENT_LIST_DIR}/FindBondsimSLEEF.cmake"
  "${PROJECT_BINARY_DIR}/bondsim-config.cmake"
  "${PROJECT_BINARY_DIR}/bondsim-config-version.cmake"
  DESTINATION "${package_dir}")
