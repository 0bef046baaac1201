#pragma once

#include <string_view>

#include "core/src/support/numbers.hpp"

namespace bondsim::core {

/// What a cell of a CSV file holds, as far as the cell alone can tell.
struct Cell {
  enum class Kind {
    empty,  ///< Also NaN, NA, #N/A and the like.
    number,
    doubtful,  ///< 1,234 or 1.234: `value` is right if the mark is a decimal one, and not if it groups thousands.
    grouped,   ///< 1.234,5 or 1,234,567.
    infinite,
    text,
  };

  Kind kind = Kind::empty;
  double value = not_a_number;
  char mark = 0;  ///< The point or comma in a number, if it has one.

  [[nodiscard]] bool is_numeric() const { return kind != Kind::empty && kind != Kind::text; }
};

Cell read_cell(std::string_view text);

}  // namespace bondsim::core
