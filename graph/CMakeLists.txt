bondsim_add_public_headers()
bondsim_add_sources(bondsim)

# The target has a namespace from yaml-cpp 0.8 on.
if(TARGET yaml-cpp::yaml-cpp)
  target_link_libraries(bondsim PRIVATE yaml-cpp::yaml-cpp)
else()
  target_link_libraries(bondsim PRIVATE yaml-cpp)
endif()
