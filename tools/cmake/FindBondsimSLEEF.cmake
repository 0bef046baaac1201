# Gives BondsimSLEEF::SLEEF, which has no CMake package before SLEEF 3.6. Only its functions for x86-64 are used.

find_library(BondsimSLEEF_LIBRARY sleef)
mark_as_advanced(BondsimSLEEF_LIBRARY)
if(BondsimSLEEF_LIBRARY)
  include(CheckCXXSourceCompiles)
  include(CMakePushCheckState)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LIBRARIES "${BondsimSLEEF_LIBRARY}")
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_compiles([[
    extern "C" void Sleef_finz_sind4_u10avx2(), Sleef_finz_sind8_u10avx512f();
    int main() { Sleef_finz_sind4_u10avx2(); Sleef_finz_sind8_u10avx512f(); }]] BondsimSLEEF_HAS_AVX)
  cmake_pop_check_state()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BondsimSLEEF
  REQUIRED_VARS BondsimSLEEF_LIBRARY BondsimSLEEF_HAS_AVX
  REASON_FAILURE_MESSAGE "Install SLEEF (on Debian: libsleef-dev).")

if(BondsimSLEEF_FOUND AND NOT TARGET BondsimSLEEF::SLEEF)
  add_library(BondsimSLEEF::SLEEF INTERFACE IMPORTED)
  target_link_libraries(BondsimSLEEF::SLEEF INTERFACE "${BondsimSLEEF_LIBRARY}")
endif()
