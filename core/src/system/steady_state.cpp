// Backward Euler with time frozen and ever longer steps. It ends as Newton's method, but unlike that it keeps what
// the model conserves, such as the charge between two capacitors, and it passes through the switches' positions.
#include "core/src/diagnostics/wording.hpp"
#include "core/src/program/slope_limiter.hpp"
#include "core/src/system/exponentials.hpp"
#include "core/src/system/newton_matrix.hpp"
#include "core/src/system/start.hpp"

namespace bondsim::core {
namespace {

constexpr double shortest = 1e-15;
constexpr double longest = 1e18;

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
    if (!machine_.now().coordinates.empty()) restless_ = state(0).owner;
    double length = shortest;
    if (const std::optional<double> first = descend()) {
      length = *first;
      if (listener) listener(machine_, StartStage::relaxed, length);
    }
    // Rounding in the rates makes a conserved quantity creep in proportion to the step, so the search ends as soon
    // as the rates are rounding, however short the steps still are.
    for (int steps = 0; steps < max_steps && length > 1e-30; ++steps) {
      const std::optional<double> change = step(machine_.now().coordinates, length);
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
                                      "loses what it is fed. If it has a steady state, give an 'initial' near that"));
  }

 private:
  /// Takes one very long first step, and gives its length. A series of steps gathers momentum, which may carry a mass
  /// over a crest; one step that grows from the same start only slides downhill. Where that finds no rest in the
  /// present mode, or nothing swings, it changes nothing: shorter steps keep a nonlinear invariant better.
  std::optional<double> descend() {
    if (machine_.now().coordinates.empty() || machine_.mode().jacobian().is_constant()) return std::nullopt;
    const Snapshot start = machine_.now();
    const std::optional<double> length = grow_step(start.coordinates);
    if (length && keeps_mode()) return length;
    machine_.now() = start;
    std::fill(peaks_.begin(), peaks_.end(), 0.0);
    mode_.reset();
    return std::nullopt;
  }

  /// Solves the step from `start` for ever greater lengths, each from the last solution, until its end hardly moves.
  std::optional<double> grow_step(const std::vector<double>& start) {
    std::vector<Interval> ranges;
    for (const double x : start) ranges.push_back({x, x});
    std::vector<double> reach(start.size());
    double length = shortest;
    double growth = 4;
    for (int tries = 0; tries < 200 && growth > 1.001 && length < longest; ++tries) {
      const std::vector<double> last = machine_.now().coordinates;
      if (!step(start, growth * length) || leaves_path(start, last)) {
        machine_.now().coordinates = last;
        growth = std::sqrt(growth);
        continue;
      }
      length *= growth;
      const std::vector<double>& now = machine_.now().coordinates;
      for (std::size_t i = 0; i < now.size(); ++i) {
        ranges[i] = {std::min(ranges[i].low, now[i]), std::max(ranges[i].high, now[i])};
        reach[i] = ranges[i].high - ranges[i].low;
      }
      if (is_at_rest() || (growth == 4 && has_arrived(last, reach)))
        return has_swung(start, reach) ? std::optional(length) : std::nullopt;
      growth = std::min(growth * growth, 4.0);
    }
    return std::nullopt;
  }

  /// Whether the step's end has turned back or leapt, as it does when Newton's iteration finds a crest instead.
  [[nodiscard]] bool leaves_path(std::span<const double> start, std::span<const double> last) const {
    std::vector<double> before(start.size());
    std::vector<double> after(start.size());
    double agreement = 0;
    for (std::size_t i = 0; i < start.size(); ++i) {
      before[i] = last[i] - start[i];
      after[i] = machine_.now().coordinates[i] - start[i];
      agreement += before[i] / root_capacity(i) * after[i] / root_capacity(i);
    }
    return level(before) > 1e-9 * level(start) && (agreement < 0 || level(after) > 20 * level(before));
  }

  /// Whether each coordinate has moved by little of its `reach`, the width of all that it has been.
  [[nodiscard]] bool has_arrived(std::span<const double> last, std::span<const double> reach) const {
    const double trace = 1e-9 * level(reach);
    for (std::size_t i = 0; i < last.size(); ++i) {
      if (std::abs(machine_.now().coordinates[i] - last[i]) > 0.01 * reach[i] + trace * root_capacity(i)) return false;
    }
    return trace > 0;
  }

  /// Whether a coordinate has gone out and come back, as a momentum does.
  [[nodiscard]] bool has_swung(std::span<const double> start, std::span<const double> reach) const {
    const double trace = 1e-9 * level(reach);
    for (std::size_t i = 0; i < start.size(); ++i) {
      if (std::abs(machine_.now().coordinates[i] - start[i]) + trace * root_capacity(i) < 0.9 * reach[i]) return true;
    }
    return false;
  }

  /// Whether the switches and latches would stay as they are.
  [[nodiscard]] bool keeps_mode() const {
    if (machine_.outline().switches.empty() && machine_.outline().jumps.latches.empty()) return true;
    try {
      Machine trial(machine_.system(), machine_.now());
      trial.remember_states();
      Settler(trial).settle_mode(trial.now().time, machine_.now().key);
      return trial.now().key == machine_.now().key && trial.now().held == machine_.now().held;
    } catch (const Error&) {
      return false;
    }
  }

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
  std::optional<double> step(std::span<const double> from, double length) {
    if (mode_ != machine_.mode_handle()) {
      mode_ = machine_.mode_handle();
      nested_.emplace(machine_);
      exposed_.reset();
      if (solves_for_exponential(*mode_))
        exposed_.emplace(exposed_machine_.emplace(machine_.system(), in_form(machine_.now(), true)));
    }
    std::vector<double> to = machine_.now().coordinates;
    if (to.empty()) return 0.0;
    if (exposed_ && step_exposed(from, length, to)) return accept(to);
    return solve(*nested_, from, length, to) ? std::optional(accept(to)) : std::nullopt;
  }

  /// The same with the unknowns as coordinates, whose values then serve the machine as guesses.
  bool step_exposed(std::span<const double> from, double length, std::vector<double>& to) {
    Snapshot& now = exposed_machine_->now();
    now.held = machine_.now().held;
    std::vector<double> all = now.coordinates;
    std::copy(to.begin(), to.end(), all.begin());
    if (!solve(*exposed_, from, length, all)) return false;
    now.coordinates = all;
    std::copy_n(all.begin(), to.size(), to.begin());
    for (std::size_t i = to.size(); i < all.size(); ++i)
      machine_.now().guesses[mode_->equations().index(exposed_machine_->mode().coordinate(i))] = all[i];
    return true;
  }

  /// Solves x − x₀ = length · f(x), and g = 0 for the coordinates after the states.
  bool solve(Form& form, std::span<const double> from, double length, std::vector<double>& to) {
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
