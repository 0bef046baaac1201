#include "tools/src/call/side_file.hpp"

#include <fstream>

#include "core/src/diagnostics/wording.hpp"
#include "tools/src/process/failure.hpp"

namespace bondsim::cli {
namespace {

namespace fs = std::filesystem;

fs::path place_of(const fs::path& path) {
  std::error_code error;
  const fs::path named = path.empty() || path == "-" ? "/dev/stdout" : fs::absolute(path, error);
  const fs::path resolved = fs::weakly_canonical(named, error);
  return error ? named : resolved;
}

bool may_be_input(const fs::path& place, std::string_view extension) {
  std::error_code error;
  if (!fs::is_regular_file(place, error) || fs::is_empty(place, error)) return false;
  return core::lower_case(place.extension().string()) != extension && std::ifstream(place).peek() != '<';
}

}  // namespace

const fs::path& side_file(const Request& request, std::string_view option, const fs::path& path,
                          std::string_view extension) {
  const std::string name(option);
  if (path.empty()) throw ProgramError::usage(name + " needs the name of a file");
  protect_input(request.model, option, path);
  const fs::path place = place_of(path);
  if (place == place_of(request.output) && place != "/dev/null") {
    throw ProgramError::usage(name + " names the place where the result goes too; name another file");
  }
  if (may_be_input(place, extension)) {
    throw ProgramError::usage(name + " would replace " + path.string() +
                              ", which may be an input; name a file that ends in " + std::string(extension));
  }
  return path;
}

}  // namespace bondsim::cli
