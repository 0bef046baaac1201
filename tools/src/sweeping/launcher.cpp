#include "tools/src/sweeping/launcher.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "tools/src/process/failure.hpp"

namespace bondsim::cli {
namespace {

/// As Open MPI, MPICH and Intel MPI, MVAPICH and srun announce it. A batch script alone sets none of these.
std::size_t launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return std::strtoul(value, nullptr, 10);
  }
  return 1;
}

[[noreturn]] void refuse(std::size_t processes, const std::string& cause) {
  throw ProgramError::usage("this sweep was started as " + std::to_string(processes) + " processes, but " + cause +
                            ". To run it in one process, on that machine's cores, leave out the launcher; if each "
                            "process has a sweep of its own, add --no-mpi");
}

/// Beside the program in a build, or among the libraries of an installed copy. Empty if there is none.
std::filesystem::path find_module() {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const char* place : {".", BONDSIM_MODULE_DIR}) {
    std::filesystem::path module = folder / place / "bondsim-mpi.so";
    if (!folder.empty() && std::filesystem::exists(module, ignored)) return module;
  }
  return {};
}

}  // namespace

std::unique_ptr<Link> join_ranks() {
  const std::size_t processes = launched_processes();
  if (processes < 2) return nullptr;
  const std::filesystem::path path = find_module();
  if (path.empty()) refuse(processes, "this copy of bondsim has no MPI part; build it with -DBONDSIM_MPI=ON");
  // Global, for the plugins that MPI loads in its turn.
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "bondsim_open_link") : nullptr;
  if (entry == nullptr) refuse(processes, std::string("its MPI part does not load: ") + dlerror());
  std::unique_ptr<Link> link(reinterpret_cast<decltype(&bondsim_open_link)>(entry)());
  if (link->size() < 2)
    refuse(processes, "MPI does not connect them; use the mpirun that bondsim was built with, or srun --mpi=pmix");
  return link;
}

}  // namespace bondsim::cli
