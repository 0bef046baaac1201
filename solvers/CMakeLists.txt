bondsim_add_public_headers()
bondsim_add_sources(bondsim src)
# Never cvode beside cvodes: they define the same symbols.
target_link_libraries(bondsim PRIVATE SUNDIALS::cvodes SUNDIALS::idas)
