#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/src/data/columns.hpp"

namespace bondsim::solvers {

/// One cumulative energy of a solver's ledger, in joules.
struct Channel {
  enum class Role { stored, in, out, dissipated };

  std::string name;
  Role role;
  std::vector<double> values;

  [[nodiscard]] double change(std::size_t from, std::size_t to) const { return values[to] - values[from]; }
};

/// The channels that the data hold; `renamed` gives the columns of those with other names.
/// Throws Error if there is none.
std::vector<Channel> find_channels(core::ColumnFinder& columns, const std::map<std::string, std::string>& renamed);

/// How columns that were not used might be meant, as the end of a sentence.
std::string advice_on_unused(const std::vector<std::string>& columns);

}  // namespace bondsim::solvers
