# Gives BondsimAsmJit::AsmJit, on x86-64. AsmJit has no version numbers, so its interface is tried.

find_path(BondsimAsmJit_INCLUDE_DIR asmjit/x86.h)
find_library(BondsimAsmJit_LIBRARY asmjit)
mark_as_advanced(BondsimAsmJit_INCLUDE_DIR BondsimAsmJit_LIBRARY)
if(BondsimAsmJit_INCLUDE_DIR AND BondsimAsmJit_LIBRARY)
  include(CheckCXXSourceCompiles)
  include(CMakePushCheckState)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_INCLUDES "${BondsimAsmJit_INCLUDE_DIR}")
  set(CMAKE_REQUIRED_LIBRARIES "${BondsimAsmJit_LIBRARY}" pthread rt)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_compiles([[
    #if !defined(__x86_64__) || !defined(__LP64__) || !defined(__ELF__)
    #error The code follows the System V ABI for x86-64.
    #endif
    #include <asmjit/x86.h>
    int main() {
      asmjit::CodeHolder code;
      asmjit::x86::Assembler(&code).newLabel();
      return asmjit::VirtMem::protect(nullptr, code.codeSize(), asmjit::VirtMem::MemoryFlags::kAccessRX);
    }]] BondsimAsmJit_IS_USABLE)
  cmake_pop_check_state()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BondsimAsmJit
  REQUIRED_VARS BondsimAsmJit_LIBRARY BondsimAsmJit_IS_USABLE
  REASON_FAILURE_MESSAGE "Install AsmJit (on Debian: libasmjit-dev).")

if(BondsimAsmJit_FOUND AND NOT TARGET BondsimAsmJit::AsmJit)
  add_library(BondsimAsmJit::AsmJit INTERFACE IMPORTED)
  target_include_directories(BondsimAsmJit::AsmJit INTERFACE "${BondsimAsmJit_INCLUDE_DIR}")
  target_link_libraries(BondsimAsmJit::AsmJit INTERFACE "${BondsimAsmJit_LIBRARY}" pthread rt)
endif()
