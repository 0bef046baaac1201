#pragma once

#include "core/src/expression/expression_builder.hpp"
#include "core/src/units/units.hpp"

namespace bondsim::core {

struct TablePoints {
  std::string name;
  std::vector<double> x;  ///< At least one, strictly rising.
  std::vector<double> y;
  std::optional<Unit> x_unit{};  ///< Where the model gives them; the numbers are in SI.
  std::optional<Unit> y_unit{};
};

/// Linear between its points. Beyond the ends it is level or, if it `is_extrapolated`, goes on with the last slopes.
class TableFunction final : public Function {
 public:
  explicit TableFunction(TablePoints points, bool is_extrapolated = false);

  [[nodiscard]] const TablePoints& points() const { return points_; }

  [[nodiscard]] double value(std::span<const double> arguments) const override;
  [[nodiscard]] Term partial(std::span<const Term> arguments, std::size_t which) const override;
  [[nodiscard]] Interval bounds(std::span<const Interval> arguments) const override;
  [[nodiscard]] std::string name() const override { return points_.name; }
  [[nodiscard]] std::span<const double> knots() const override { return points_.x; }

  /// The integral from 0 to x.
  [[nodiscard]] Term area(Term x) const;

  // So that a solver cannot step over a bump. In a long table, a corner is a point that is off the line between its
  // neighbouring corners by over 1e-5 of the table's height; in a short one, every point is.

  [[nodiscard]] std::vector<double> corners() const;
  /// Changes sign at each corner.
  [[nodiscard]] Term breakpoint(Term x) const;
  /// The same, but continuous: the distance from the nearest corner, with that sign.
  [[nodiscard]] Term distance_from_corner(Term x) const;
  /// Advances by about 1 from each corner to the next, and faster where short stretches lie ahead.
  [[nodiscard]] Term pace(Term x) const;

 private:
  class Extremes;

  TablePoints points_;
  std::array<double, 2> outer_slopes_{};
  std::shared_ptr<const Extremes> extremes_;
  std::shared_ptr<const Function> slope_;
  std::shared_ptr<const Function> area_;
  std::shared_ptr<const Function> breakpoint_;
  std::shared_ptr<const Function> distance_;
  std::shared_ptr<const Function> pace_;
};

/// The table that an instruction calls; null for any other instruction.
const TableFunction* table_in(const Expression& law, const Instruction& instruction);

}  // namespace bondsim::core
