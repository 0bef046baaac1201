#pragma once

#include <string>

namespace bondsim::test {

/// A sanitizer reserves terabytes of addresses, so it cannot start under a cap on them, and it aborts where `new` would
/// throw. A test that needs memory to run out is skipped then.
#ifdef BONDSIM_SANITIZED
inline constexpr bool can_cap_memory = false;
#else
inline constexpr bool can_cap_memory = true;
#endif

/// Goes before a shell command. Under a sanitizer it is empty, and the command runs without a cap.
inline std::string memory_cap(int megabytes = 1024) {
  return can_cap_memory ? "ulimit -v " + std::to_string(megabytes * 1024) + "; " : "";
}

}  // namespace bondsim::test
