#pragma once

#include <filesystem>
#include <string_view>

#include "tools/src/call/request.hpp"

namespace bondsim::cli {

/// Vets the path of a page or a picture that `option` asks for beside a command's main result, and returns it.
/// Throws ProgramError if that is where the main result goes, or if it may be an input: the model, or any file that
/// is neither named with `extension` nor holds markup, such as a table that the model reads.
const std::filesystem::path& side_file(const Request& request, std::string_view option,
                                       const std::filesystem::path& path, std::string_view extension);

}  // namespace bondsim::cli
