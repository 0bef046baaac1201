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
# The library is static, so what links it needs the same development packages as the program's libraries come with.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev, libsundials-dev, libsuitesparse-dev, libyaml-cpp-dev, libspdlog-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS graphviz)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
