#pragma once

#include "core/src/system/newton_matrix.hpp"
#include "solvers/src/sensitivity/parameters.hpp"

namespace bondsim::solvers {

/// A first-order change of all that a mode's equations read. What is left empty does not change.
struct Direction {
  std::optional<std::size_t> parameter{};  ///< The one that changes, by 1.
  double time = 0;
  std::vector<double> coordinates{};
  std::vector<double> discrete{};  ///< Without the relations.
  std::vector<double> previous{};  ///< The states from before the last jump.
};

/// Lists of variables whose changes are needed.
enum class Subject : std::uint8_t {
  rates,  ///< As Purpose has these five.
  states,
  carried,
  updates,
  controls,
  guards,   ///< Every relation's argument, then each switch's margin.
  periods,  ///< Of the samplers.
  initial_states,
  initial_discrete,
  columns,
  gaps,  ///< For each jump of a law that is solved backwards: what it tests, the unknown, and its residual.
  count,
};

/// The exact derivatives of one mode's variables, in any direction.
class Differential {
 public:
  Differential(const core::SystemData& system, std::shared_ptr<const core::CompiledMode> mode,
               std::span<const Parameter> parameters, const std::vector<Output>& columns);

  [[nodiscard]] const core::CompiledMode& mode() const { return *mode_; }

  /// Both are valid until the next call for that subject.
  std::span<const double> value(Subject subject, const core::Point& point);
  std::span<const double> change(Subject subject, const core::Point& point, const Direction& direction);

  /// The element whose law is solved backwards, and has no solution but the place of its own jump; none if there is
  /// none. The law's slope says nothing there.
  core::Owner caught_in_jump(const core::Point& point);

  /// Factors the matrix of an implicit step of length `gamma` at the point, for correct(). False if it is singular.
  [[nodiscard]] bool prepare(const core::Point& point, double gamma);
  /// Takes that step, to where the change of the rates is `slope` (0 if empty) and the algebraic equations hold.
  void correct(const core::Point& point, Direction& direction, std::span<const double> slope);
  /// Solves for the changes of the algebraic coordinates, if there are any.
  void complete(const core::Point& point, Direction& direction);
  /// Solves again for the algebraic ones of `coordinates`, which `point` views, after a very small move.
  void restore_constraints(const core::Point& point, std::span<double> coordinates);

 private:
  struct Group {
    std::vector<core::Var> variables;
    std::vector<core::Var> tangents;
    std::optional<core::Evaluator> values;
    std::optional<core::Evaluator> changes;
  };
  /// Where the seeds are among the discrete variables that the programs read, after the mode's own.
  struct Layout {
    std::size_t time;
    std::size_t parameters;
    std::size_t discrete;
    std::size_t coordinates;
    std::size_t previous;
    std::size_t end;
  };

  core::Var seed(core::Equations& equations, core::Var variable, std::span<const Parameter> parameters) const;

  std::shared_ptr<const core::CompiledMode> mode_;
  Layout layout_{};
  core::SortedEquations extended_;
  core::IndexedVector<Subject, Group> groups_;
  std::vector<double> discrete_;
  std::vector<double> guesses_;
  std::optional<core::NewtonMatrix> matrix_;
  std::vector<double> correction_;
};

}  // namespace bondsim::solvers
