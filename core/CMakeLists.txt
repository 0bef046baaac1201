bondsim_add_public_headers()
bondsim_add_sources(bondsim src)
target_link_libraries(bondsim PUBLIC Eigen3::Eigen PRIVATE BondsimKLU::KLU)
