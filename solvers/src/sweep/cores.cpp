#include "solvers/src/sweep/cores.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <thread>

namespace bondsim::solvers {

std::size_t usable_cores(std::size_t sharers) {
  std::size_t cores = std::thread::hardware_concurrency();
  std::size_t quota = 0;
  std::size_t period = 0;
  // Without a quota, the file starts with "max".
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0)
    cores = std::min(cores, (quota + period - 1) / period);
  cores /= sharers;
#ifdef __linux__
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    cores = std::min(cores, static_cast<std::size_t>(CPU_COUNT(&allowed)));
#endif
  return std::max<std::size_t>(cores, 1);
}

std::size_t threads_within_memory_limit() {
  // A thread reserves 8 MiB of stack and, in glibc, 64 MiB of heap, however little of them it uses.
  constexpr rlim_t room_for_each = 128U << 20U;
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::max<std::size_t>(limit.rlim_cur / room_for_each, 1);
}

}  // namespace bondsim::solvers
