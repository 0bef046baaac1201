#pragma once

#include <cstdint>

namespace bondsim::cli {

enum class ExitCode : std::uint8_t {
  done = 0,
  verdict_fail = 1,
  bad_input = 2,
  solver_failure = 3,
  interrupted = 130,
};

}  // namespace bondsim::cli
