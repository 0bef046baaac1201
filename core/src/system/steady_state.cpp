// Backward Euler with time frozen and ever longer steps. It ends as Newton's method, but unlike that it keeps what
// the model conserves, such as the charge between two capacitors, and it passes through the switches' positions.
#include "core/src/diagnostics/wording.hpp"
#include "core/src/program/slope_limiter.hpp"
#include "core/src/system/exponentials.hpp"
#include "core/src/system/newton_matrix.hpp"
#include "core/src/system/start.hpp"

namespace bondsim::core {
namespace {

/// What Newton's iteration needs of a machine's present mode.
struct Form {
  explicit Form(Machine& owner)
      : machine(owner),
        matrix(owner.mode_handle()),
        slopes(owner.mode().jacobian().entries),
        limiter(owner.mode().jacobian().places) {}

  Machine& machine;
  NewtonMatrix matrix;
  Evaluator slopes;
  SlopeLimiter limiter;
};

class SteadySearch {
 public:
  SteadySearch(Machine& machine, Settler& settler)
      : machine_(machine), settler_(settler), peaks_(machine.outline().states.size()) {}

  void run(const StartListener& listener) {
    constexpr int max_steps = 2000;
    constexpr double longest = 1e18;
    double length = 1e-15;
    if (!machine_.now().coordinates.empty()) restless_ = state(0).owner;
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

  [[nodiscard]] const State& state(std::size_t coordinate) const {
    return machine_.outline().states[machine_.mode().mode().coordinates[coordinate].state];
  }

  [[nodiscard]] double root_capacity(std::size_t coordinate) const {
    return std::sqrt(std::abs(machine_.system().constant(state(coordinate).capacity)));
  }

  /// The largest of these values of the coordinates, as the root of an energy.
  [[nodiscard]] double level(std::span<const double> x) const {
    double largest = 0;
    for (std::size_t i = 0; i < machine_.now().coordinates.size(); ++i)
      largest = std::max(largest, std::abs(x[i]) / root_capacity(i));
    return largest;
  }

  /// One implicit step. Gives the largest relative change, or none if Newton's iteration fails.
  std::optional<double> step(double length) {
    if (mode_ != machine_.mode_handle()) {
      mode_ = machine_.mode_handle();
      nested_.emplace(machine_);
      exposed_.reset();
      if (solves_for_exponential(*mode_))
        exposed_.emplace(exposed_machine_.emplace(machine_.system(), in_form(machine_.now(), true)));
    }
    std::vector<double> to = machine_.now().coordinates;
    if (to.empty()) return 0.0;
    if (exposed_ && step_exposed(length, to)) return accept(to);
    return solve(*nested_, length, to) ? std::optional(accept(to)) : std::nullopt;
  }

  /// The same with the unknowns as coordinates, whose values then serve the machine as guesses.
  bool step_exposed(double length, std::vector<double>& to) {
    Snapshot& now = exposed_machine_->now();
    now.held = machine_.now().held;
    std::vector<double> all = now.coordinates;
    std::copy(to.begin(), to.end(), all.begin());
    if (!solve(*exposed_, length, all)) return false;
    now.coordinates = all;
    std::copy_n(all.begin(), to.size(), to.begin());
    for (std::size_t i = to.size(); i < all.size(); ++i)
      machine_.now().guesses[mode_->equations().index(exposed_machine_->mode().coordinate(i))] = all[i];
    return true;
  }

  /// Solves x − x₀ = length · f(x), and g = 0 for the coordinates after the states.
  bool solve(Form& form, double length, std::vector<double>& to) {
    const std::vector<double>& from = machine_.now().coordinates;
    const std::size_t states = from.size();
    std::vector<double> correction(to.size());
    double least_defect = infinity;
    double last_shift = infinity;
    for (int iteration = 0, idle = 0; idle < (to.size() > states ? 200 : 12); ++iteration) {
      const Point point = form.machine.at(machine_.now().time, to);
      form.machine.evaluator(Purpose::rates).run(point, correction);
      for (std::size_t i = 0; i < to.size(); ++i)
        correction[i] = i < states ? length * correction[i] - (to[i] - from[i]) : -correction[i];
      // Down an exponential, an iteration gains only a factor of e, and there may be hundreds of those to go.
      const double defect = level(correction);
      idle += defect < least_defect / 2 ? 0 : 1;
      least_defect = std::min(least_defect, defect);
      form.matrix.update(point);
      if (!all_finite(correction) || !form.matrix.factor(length)) return false;
      form.matrix.solve(correction);
      if (!all_finite(correction)) return false;
      advance(form, to, correction);
      // Rounding may keep a level that only leakage fixes from getting closer.
      const double shift = algebraic_shift(to, correction);
      const bool is_still = shift < 1e-9 || (shift < 1e-4 && shift > last_shift / 2);
      last_shift = shift;
      if (iteration > 0 && is_still && is_negligible(to, correction)) return true;
    }
    return false;
  }

  void advance(Form& form, std::vector<double>& to, std::span<const double> correction) const {
    const auto slopes = [&] { return form.slopes(form.machine.at(machine_.now().time, to)); };
    if (&form.machine == &machine_) {
      std::transform(to.begin(), to.end(), correction.begin(), to.begin(), std::plus{});
      return;
    }
    form.limiter.begin(to, correction, slopes());
    while (!form.limiter.accepts(to, slopes())) {
    }
  }

  /// The largest correction to a coordinate after the states, over the largest of these coordinates.
  [[nodiscard]] double algebraic_shift(std::span<const double> to, std::span<const double> correction) const {
    double shift = 0;
    double size = 0;
    for (std::size_t i = machine_.now().coordinates.size(); i < to.size(); ++i) {
      shift = std::max(shift, std::abs(correction[i]));
      size = std::max(size, std::abs(to[i]));
    }
    return shift == 0 ? 0 : shift / size;
  }

  bool is_negligible(std::span<const double> to, std::span<const double> correction) {
    // A state that stays at 0 holds only the rounding of the others.
    const double trace = 1e-7 * level(to);
    for (std::size_t i = 0; i < machine_.now().coordinates.size(); ++i) {
      if (std::abs(correction[i]) > 1e-6 * std::max({std::abs(to[i]), peak(i), trace * root_capacity(i)})) return false;
    }
    return true;
  }

  double accept(const std::vector<double>& to) {
    double largest = 0;
    for (std::size_t i = 0; i < to.size(); ++i) {
      peak(i) = std::max({peak(i), std::abs(to[i]), std::abs(machine_.now().coordinates[i])});
      const double change = std::abs(to[i] - machine_.now().coordinates[i]) / peak(i);
      if (!(change > largest)) continue;
      largest = change;
      restless_ = state(i).owner;
    }
    machine_.now().coordinates = to;
    return largest;
  }

  Machine& machine_;
  Settler& settler_;
  std::shared_ptr<const CompiledMode> mode_;
  std::optional<Form> nested_;
  std::optional<Machine> exposed_machine_;
  std::optional<Form> exposed_;
  Table<StateId, double> peaks_;
  Owner restless_{};
};

}  // namespace

void find_steady_state(Machine& machine, Settler& settler, const StartListener& listener) {
  SteadySearch(machine, settler).run(listener);
}

}  // namespace bondsim::core
