// Backward Euler with time frozen and ever longer steps. It ends as Newton's method, but unlike that it keeps what
// the model conserves, such as the charge between two capacitors, and it passes through the switches' positions.
#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/newton_matrix.hpp"
#include "core/src/system/start.hpp"

namespace bondsim::core {
namespace {

class SteadySearch {
 public:
  SteadySearch(Machine& machine, Settler& settler)
      : machine_(machine), settler_(settler), peaks_(machine.outline().states.size()) {}

  void run(const StartListener& listener) {
    constexpr int max_steps = 2000;
    constexpr double longest = 1e18;
    double length = 1e-15;
    // Rounding in the rates makes a conserved quantity creep in proportion to the step, so the search ends as soon
    // as the rates are rounding, however short the steps still are.
    for (int steps = 0; steps < max_steps && length > 1e-30; ++steps) {
      const std::optional<double> change = step(length);
      if (!change) {
        length /= 8;
        continue;
      }
      if (listener) listener(machine_, StartStage::relaxed, length);
      const auto mode = machine_.mode_handle();
      const std::vector<double> held = machine_.now().held;
      machine_.remember_states();
      settler_.settle_mode(machine_.now().time, ModeKey(machine_.now().key));
      if (mode != machine_.mode_handle() || held != machine_.now().held) {
        // Short steps would follow every bounce, and long ones alone may go round the same positions for ever.
        length = steps % 16 == 0 ? length / 64 : 2 * length;
      } else if (is_at_rest() || (length >= longest && *change < 1e-10)) {
        return;
      } else {
        length = std::min(4 * length, longest);
      }
    }
    const Structure& structure = machine_.system().structure();
    throw Error(structure.finding(Severity::error, Code::invalid_model, std::array{restless_},
                                  "'from: steady' found no steady state: " + in_quotes(structure.name(restless_)) +
                                      " keeps changing under the sources' values at the start. Give it a path that "
                                      "loses what it is fed, or give initial values instead"));
  }

 private:
  /// Whether each rate is no more than a few roundings of the coordinates would make it.
  bool is_at_rest() {
    const std::span<const double> exact = machine_.evaluate(Purpose::rates);
    const std::vector<double> rates(exact.begin(), exact.end());
    std::vector<double> noise(rates.size());
    std::vector<double> moved(rates.size());
    for (std::uint64_t trial = 0; trial < 3; ++trial) {
      for (std::size_t i = 0; i < moved.size(); ++i) {
        moved[i] = machine_.now().coordinates[i] + 16 * epsilon * peak(i) * scatter(3 * i + trial);
      }
      const std::span<const double> other = machine_.evaluator(Purpose::rates)(machine_.at(machine_.now().time, moved));
      for (std::size_t i = 0; i < noise.size(); ++i) noise[i] = std::max(noise[i], std::abs(other[i] - rates[i]));
    }
    return std::equal(rates.begin(), rates.end(), noise.begin(),
                      [](double rate, double most) { return std::abs(rate) <= most; });
  }

  double& peak(std::size_t coordinate) { return peaks_[machine_.mode().mode().coordinates[coordinate].state]; }

  /// One implicit step. Gives the largest relative change, or none if Newton's iteration fails.
  std::optional<double> step(double length) {
    if (mode_ != machine_.mode_handle()) {
      mode_ = machine_.mode_handle();
      matrix_ = std::make_unique<NewtonMatrix>(mode_);
    }
    const std::vector<double>& from = machine_.now().coordinates;
    std::vector<double> to = from;
    std::vector<double> correction(to.size());
    for (int iteration = 0; iteration < 12 && !to.empty(); ++iteration) {
      const Point point = machine_.at(machine_.now().time, to);
      machine_.evaluator(Purpose::rates).run(point, correction);
      for (std::size_t i = 0; i < to.size(); ++i) correction[i] = length * correction[i] - (to[i] - from[i]);
      matrix_->update(point);
      if (!all_finite(correction) || !matrix_->factor(length)) return std::nullopt;
      matrix_->solve(correction);
      bool has_converged = iteration > 0;
      for (std::size_t i = 0; i < to.size(); ++i) {
        to[i] += correction[i];
        has_converged = has_converged && std::abs(correction[i]) <= 1e-6 * std::max(std::abs(to[i]), peak(i));
      }
      if (has_converged) return accept(to);
    }
    return to.empty() ? std::optional(0.0) : std::nullopt;
  }

  double accept(const std::vector<double>& to) {
    double largest = 0;
    for (std::size_t i = 0; i < to.size(); ++i) {
      peak(i) = std::max({peak(i), std::abs(to[i]), std::abs(machine_.now().coordinates[i])});
      const double change = std::abs(to[i] - machine_.now().coordinates[i]) / peak(i);
      if (!(change > largest)) continue;
      largest = change;
      restless_ = machine_.outline().states[machine_.mode().mode().coordinates[i].state].owner;
    }
    machine_.now().coordinates = to;
    return largest;
  }

  Machine& machine_;
  Settler& settler_;
  std::shared_ptr<const CompiledMode> mode_;
  std::unique_ptr<NewtonMatrix> matrix_;
  Table<StateId, double> peaks_;
  Owner restless_{};
};

}  // namespace

void find_steady_state(Machine& machine, Settler& settler, const StartListener& listener) {
  SteadySearch(machine, settler).run(listener);
}

}  // namespace bondsim::core
