bondsim_add_public_headers()
bondsim_add_sources(bondsim)
target_link_libraries(bondsim PUBLIC Eigen3::Eigen PRIVATE BondsimKLU::KLU)
