# Gives BondsimKLU::KLU: SuiteSparse's KLU and BTF, which have no CMake package before SuiteSparse 7.
# The name is prefixed so that it cannot clash with a consumer's own FindKLU.

find_path(BondsimKLU_INCLUDE_DIR klu.h PATH_SUFFIXES suitesparse)
find_library(BondsimKLU_LIBRARY klu)
find_library(BondsimKLU_BTF_LIBRARY btf)
mark_as_advanced(BondsimKLU_INCLUDE_DIR BondsimKLU_LIBRARY BondsimKLU_BTF_LIBRARY)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BondsimKLU
  REQUIRED_VARS BondsimKLU_LIBRARY BondsimKLU_BTF_LIBRARY BondsimKLU_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Install SuiteSparse (on Debian: libsuitesparse-dev).")

if(BondsimKLU_FOUND AND NOT TARGET BondsimKLU::KLU)
  add_library(BondsimKLU::KLU INTERFACE IMPORTED)
  target_include_directories(BondsimKLU::KLU INTERFACE "${BondsimKLU_INCLUDE_DIR}")
  target_link_libraries(BondsimKLU::KLU INTERFACE "${BondsimKLU_LIBRARY}" "${BondsimKLU_BTF_LIBRARY}")
endif()
