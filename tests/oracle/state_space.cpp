#include "tests/oracle/state_space.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <utility>

#include "tests/oracle/linear_equations.hpp"

namespace bondsim::oracle {
namespace {

/// The signals that make up every Waveform.
enum Wave : std::size_t { constant_wave, sine_wave, cosine_wave, step_wave, wave_count };

struct Port {
  std::size_t effort = 0;
  std::size_t flow = 0;
  bool points_in = false;
};

struct Storage {
  std::size_t element = 0;
  std::size_t state = 0;        // The variable x.
  Number unit;                  // q or p = unit · x; near the root of the coefficient.
  std::size_t co_variable = 0;  // The effort of a C, the flow of an I.
  std::size_t rate = 0;         // The other one.
};

/// The variables are, in this order: each bond's effort and flow, each storage's state, and the waves.
class Derivation {
 public:
  explicit Derivation(const LinearGraph& graph)
      : graph_(graph),
        ports_(list_ports(graph)),
        bond_variables_(2 * graph.bonds.size()),
        storages_(list_storages()),
        first_wave_(bond_variables_ + storages_.size()),
        equations_({bond_variables_, storages_.size(), wave_count}) {}

  StateSpace solve() {
    StateSpace result;
    add_structure();
    result.algebraic_loop = has_open_resistor();
    add_resistors();
    differentiate_constraints();
    if (has_open_source()) return {.outcome = Outcome::causal_conflict};

    const std::optional<Vector> initial = switch_on({constant_wave, cosine_wave}, /*with_given_values=*/true);
    if (!initial) return {.outcome = Outcome::inconsistent_initial};
    result.initial = *initial;
    result.jump = switch_on({step_wave}, /*with_given_values=*/false).value();

    result.order = coordinates().size() - wave_count;
    for (const std::size_t variable : coordinates()) result.a.push_back(weights(derivative(variable)));
    for (std::size_t variable = 0; variable < bond_variables_; ++variable) {
      result.floating |= equations_.is_free(variable);
    }
    for (const Storage& storage : storages_) {
      const Row state = equations_.solution(storage.state);
      for (const Wave wave : {sine_wave, cosine_wave, step_wave}) {
        result.follows_varying_source |= !state[first_wave_ + wave].is_zero();
      }
    }
    result.probes = list_probes();
    return result;
  }

 private:
  using Terms = std::initializer_list<std::pair<std::size_t, Number>>;

  static std::vector<std::vector<Port>> list_ports(const LinearGraph& graph) {
    std::vector<std::vector<Port>> ports(graph.elements.size());
    for (std::size_t i = 0; i < graph.bonds.size(); ++i) {
      // Bonds in come first, so a two-port's are `in`, `out`.
      std::vector<Port>& at_head = ports[graph.bonds[i].to];
      at_head.insert(at_head.begin(), {2 * i, 2 * i + 1, true});
      ports[graph.bonds[i].from].push_back({2 * i, 2 * i + 1, false});
    }
    return ports;
  }

  [[nodiscard]] std::vector<Storage> list_storages() const {
    std::vector<Storage> storages;
    for (std::size_t i = 0; i < graph_.elements.size(); ++i) {
      const Element& element = graph_.elements[i];
      if (!element.is_storage()) continue;
      const double root = std::sqrt(static_cast<double>(Number(element.value).value()));
      const int decade = static_cast<int>(std::floor(std::log10(root)));
      const Constant unit{std::llround(root / std::pow(10.0, decade)), 1, decade};
      const Port& port = ports_[i].front();
      Storage storage{i, bond_variables_ + storages.size(), Number(unit), port.effort, port.flow};
      if (element.kind == Kind::inertia) std::swap(storage.co_variable, storage.rate);
      storages.push_back(storage);
    }
    return storages;
  }

  [[nodiscard]] Row sum_of(Terms terms) const {
    Row row = equations_.blank_row();
    for (const auto& [variable, coefficient] : terms) row[variable] = row[variable] + coefficient;
    return row;
  }

  /// left = factor · right.
  void equate(std::size_t left, const Number& factor, std::size_t right) {
    equations_.add(sum_of({{left, Number(-1)}, {right, factor}}));
  }

  void add_junction(const std::vector<Port>& ports, std::size_t Port::*shared, std::size_t Port::*summed) {
    Row balance = equations_.blank_row();
    for (const Port& port : ports) {
      equate(port.*shared, Number(1), ports.front().*shared);
      balance[port.*summed] = Number(port.points_in ? 1 : -1);
    }
    equations_.add(balance);
  }

  void add_source(std::size_t variable, const Waveform& waveform) {
    equations_.add(sum_of({{variable, Number(-1)},
                           {first_wave_ + constant_wave, Number(waveform.offset)},
                           {first_wave_ + sine_wave, Number(waveform.sine)},
                           {first_wave_ + cosine_wave, Number(waveform.cosine)},
                           {first_wave_ + step_wave, Number(waveform.step)}}));
  }

  /// Every law but the resistors'.
  void add_structure() {
    for (std::size_t i = 0; i < graph_.elements.size(); ++i) {
      const Element& element = graph_.elements[i];
      const Port& in = ports_[i].front();
      const Port& out = ports_[i].back();
      if (element.kind == Kind::zero_junction) add_junction(ports_[i], &Port::effort, &Port::flow);
      if (element.kind == Kind::one_junction) add_junction(ports_[i], &Port::flow, &Port::effort);
      if (element.kind == Kind::effort_source) add_source(in.effort, element.waveform);
      if (element.kind == Kind::flow_source) add_source(in.flow, element.waveform);
      if (element.kind == Kind::transformer) {
        equate(in.effort, Number(element.value), out.effort);
        equate(out.flow, Number(element.value), in.flow);
      }
      if (element.kind == Kind::gyrator) {
        equate(in.effort, Number(element.value), out.flow);
        equate(out.effort, Number(element.value), in.flow);
      }
    }
    for (const Storage& storage : storages_) {
      const Number coefficient(graph_.elements[storage.element].value);
      equate(storage.co_variable, storage.unit * coefficient.inverse(), storage.state);
    }
  }

  void add_resistors() {
    for (std::size_t i = 0; i < graph_.elements.size(); ++i) {
      const Port& port = ports_[i].front();
      if (graph_.elements[i].kind == Kind::resistor) equate(port.effort, Number(graph_.elements[i].value), port.flow);
    }
    for (std::size_t variable = 0; variable < first_wave_; ++variable) {
      if (!equations_.is_free(variable)) laws_.push_back(equation_for(variable));
    }
  }

  [[nodiscard]] Row equation_for(std::size_t variable) const {
    Row row = equations_.solution(variable);
    row[variable] = Number(-1);
    return row;
  }

  [[nodiscard]] bool has_open_resistor() const {
    for (std::size_t i = 0; i < graph_.elements.size(); ++i) {
      const Port& port = ports_[i].front();
      if (graph_.elements[i].kind != Kind::resistor) continue;
      if (equations_.is_open(port.effort) && equations_.is_open(port.flow)) return true;
    }
    return false;
  }

  /// Sources that constrain each other leave their powers open, whether or not their values happen to agree.
  /// That is harmless only for sources of zero.
  [[nodiscard]] bool has_open_source() const {
    for (std::size_t i = 0; i < graph_.elements.size(); ++i) {
      const Port& port = ports_[i].front();
      if (!graph_.elements[i].is_source() || graph_.elements[i].waveform.is_zero()) continue;
      if (equations_.is_open(port.effort) || equations_.is_open(port.flow)) return true;
    }
    return false;
  }

  /// The time derivative of a state or a wave.
  [[nodiscard]] Row derivative(std::size_t variable) const {
    if (variable < first_wave_) {
      const Storage& storage = storages_[variable - bond_variables_];
      return sum_of({{storage.rate, storage.unit.inverse()}});
    }
    const Number frequency(graph_.frequency);
    if (variable == first_wave_ + sine_wave) return sum_of({{first_wave_ + cosine_wave, frequency}});
    if (variable == first_wave_ + cosine_wave) return sum_of({{first_wave_ + sine_wave, -frequency}});
    return equations_.blank_row();
  }

  /// Once is enough: with positive R, C and I the index is at most 2. weights() would notice if it were not.
  void differentiate_constraints() {
    for (const Storage& storage : storages_) {
      if (equations_.is_free(storage.state)) continue;
      const Row constraint = equation_for(storage.state);
      Row slope = equations_.blank_row();
      for (std::size_t variable = bond_variables_; variable < constraint.size(); ++variable) {
        if (!constraint[variable].is_zero()) add_multiple(constraint[variable], derivative(variable), slope);
      }
      equations_.add(slope);
    }
  }

  static void add_multiple(const Number& factor, const Row& row, Row& sum) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!row[i].is_zero()) sum[i] = sum[i] + factor * row[i];
    }
  }

  /// The variables that make up x.
  [[nodiscard]] std::vector<std::size_t> coordinates() const {
    std::vector<std::size_t> free;
    for (std::size_t variable = bond_variables_; variable < first_wave_ + wave_count; ++variable) {
      if (equations_.is_free(variable)) free.push_back(variable);
    }
    return free;
  }

  /// A sum of variables, in terms of x.
  [[nodiscard]] Vector weights(const Row& sum) const {
    Row solved = equations_.blank_row();
    for (std::size_t variable = 0; variable < sum.size(); ++variable) {
      if (sum[variable].is_zero()) continue;
      if (equations_.is_open(variable)) throw std::logic_error("the oracle left a needed variable open");
      add_multiple(sum[variable], equations_.solution(variable), solved);
    }
    Vector result;
    for (const std::size_t variable : coordinates()) result.push_back(solved[variable].value());
    return result;
  }

  /// x just after `waves` go from 0 to 1 in a graph at rest, or nothing if the given values allow none.
  /// Here a bond's variables stand for their integrals over that instant: the charge and momentum that it moves.
  [[nodiscard]] std::optional<Vector> switch_on(std::initializer_list<Wave> waves, bool with_given_values) const {
    const std::size_t one = first_wave_ + wave_count;
    LinearEquations jump({bond_variables_, storages_.size() + wave_count, 1});
    const auto add = [&jump](Row row, const Number& constant) {
      row.push_back(constant);
      jump.add(std::move(row));
    };
    for (Row law : laws_) {
      // States and sources stay finite, so they add nothing to an integral over an instant. Constraints hold after it.
      Row impulses = equations_.blank_row();
      std::copy_n(law.begin(), bond_variables_, impulses.begin());
      const bool is_constraint = std::ranges::all_of(impulses, &Number::is_zero);
      add(is_constraint ? std::move(law) : std::move(impulses), Number());
    }
    for (std::size_t wave = 0; wave < wave_count; ++wave) {
      add(sum_of({{first_wave_ + wave, Number(-1)}}), Number(std::ranges::count(waves, wave)));
    }
    for (const Storage& storage : storages_) {
      const Element& element = graph_.elements[storage.element];
      if (with_given_values && element.initial) {
        add(sum_of({{storage.state, -storage.unit}}), Number(*element.initial) * Number(element.value));
      } else {
        add(sum_of({{storage.state, -storage.unit}, {storage.rate, Number(1)}}), Number());
      }
    }
    if (!jump.is_free(one)) return std::nullopt;

    Vector x;
    for (const std::size_t variable : coordinates()) {
      if (jump.is_free(variable)) throw std::logic_error("the oracle left a state open after a jump");
      x.push_back(jump.solution(variable)[one].value());
    }
    return x;
  }

  [[nodiscard]] std::vector<Probe> list_probes() const {
    std::vector<Probe> probes;
    for (const Storage& storage : storages_) {
      const bool is_capacitor = graph_.elements[storage.element].kind == Kind::capacitor;
      probes.push_back({storage.element, is_capacitor ? "q" : "p", weights(sum_of({{storage.state, storage.unit}}))});
    }
    for (std::size_t i = 0; i < graph_.elements.size(); ++i) {
      if (!graph_.elements[i].is_one_port()) continue;
      const Port& port = ports_[i].front();
      for (const auto& [name, variable] : {std::pair{"e", port.effort}, std::pair{"f", port.flow}}) {
        if (!equations_.is_open(variable)) probes.push_back({i, name, weights(sum_of({{variable, Number(1)}}))});
      }
    }
    return probes;
  }

  const LinearGraph& graph_;
  std::vector<std::vector<Port>> ports_;  // By element.
  std::size_t bond_variables_;
  std::vector<Storage> storages_;
  std::size_t first_wave_;
  LinearEquations equations_;
  std::vector<Row> laws_;  // The elements' equations, before any was differentiated.
};

}  // namespace

std::string_view to_string(Outcome outcome) {
  if (outcome == Outcome::runs) return "runs";
  return outcome == Outcome::causal_conflict ? "causal-conflict" : "inconsistent-initial";
}

StateSpace derive_state_space(const LinearGraph& graph) { return Derivation(graph).solve(); }

}  // namespace bondsim::oracle
