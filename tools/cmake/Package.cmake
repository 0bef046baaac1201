# What cpack makes of the installed files: a tarball, and on Debian a .deb.

set(CPACK_GENERATOR TGZ)
find_program(BONDSIM_DPKG dpkg)
if(BONDSIM_DPKG)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The bondsim project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# The library is static, so what links it needs these too.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev, libsundials-dev, libsuitesparse-dev, libyaml-cpp-dev")
# Adds the shared libraries that the program loads, with their least versions.
find_program(BONDSIM_SHLIBDEPS dpkg-shlibdeps)
find_program(BONDSIM_FILE file)
if(BONDSIM_SHLIBDEPS AND BONDSIM_FILE)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS graphviz)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
