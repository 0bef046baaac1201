bondsim_add_public_headers()
bondsim_add_sources(bondsim src)

set(library_dir "${PROJECT_SOURCE_DIR}/models/std")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/standard_files.cpp")
set(embed_script "${PROJECT_SOURCE_DIR}/tools/cmake/EmbedLibrary.cmake")
file(GLOB library_files CONFIGURE_DEPENDS "${library_dir}/*.yaml")
add_custom_command(OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DFROM=${library_dir}" "-DTO=${embedded}" -P "${embed_script}"
  DEPENDS ${library_files} "${embed_script}" VERBATIM)
add_custom_target(bondsim_standard_files DEPENDS "${embedded}")
add_dependencies(bondsim bondsim_standard_files)
target_sources(bondsim PRIVATE "${embedded}")

# The target has a namespace from yaml-cpp 0.8 on.
if(TARGET yaml-cpp::yaml-cpp)
  target_link_libraries(bondsim PRIVATE yaml-cpp::yaml-cpp)
else()
  target_link_libraries(bondsim PRIVATE yaml-cpp)
endif()
