#include "tests/oracle/random_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <utility>

#include "tests/oracle/state_space.hpp"
#include "tests/oracle/trajectory.hpp"

namespace bondsim::oracle {
namespace {

/// The standard fixes the engine's output, but not that of its distributions or of std::shuffle.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  int between(int low, int high) { return low + static_cast<int>(below(static_cast<std::size_t>(high - low) + 1)); }
  bool percent(std::size_t chance) { return below(100) < chance; }
  int sign() { return percent(50) ? 1 : -1; }

  std::vector<std::size_t> permutation(std::size_t size) {
    std::vector<std::size_t> order(size);
    std::iota(order.begin(), order.end(), std::size_t{0});
    for (std::size_t i = size; i > 1; --i) std::swap(order[i - 1], order[below(i)]);
    return order;
  }

  /// Two different numbers below `count`.
  std::pair<std::size_t, std::size_t> pair_below(std::size_t count) {
    const std::size_t first = below(count);
    return {first, (first + 1 + below(count - 1)) % count};
  }

 private:
  std::mt19937_64 engine_;
};

class Generator {
 public:
  Generator(const Family& family, std::uint64_t seed)
      : family_(family),
        dice_(seed * 16 + static_cast<std::uint64_t>(family.shape) * 4 + static_cast<std::uint64_t>(family.values)) {
    if (family.values != Values::far_from_one) return;
    time_decade_ = dice_.between(-9, 5);
    impedance_decade_ = dice_.between(-6, 6);
    effort_decade_ = dice_.between(-6, 6);
  }

  LinearGraph generate() {
    if (family_.shape == Shape::circuit) {
      build_circuit();
    } else if (family_.shape == Shape::gear_train) {
      build_gear_train();
    } else {
      build_tree(family_.shape == Shape::tangle ? dice_.between(1, 3) : 0);
    }
    choose_span();
    return graph_;
  }

 private:
  [[nodiscard]] bool is_wide() const { return family_.values == Values::twelve_decades; }

  /// Two digits, around 10^decade.
  Constant coefficient(int decade) {
    const int spread = is_wide() ? dice_.between(-6, 5) : dice_.between(-1, 0);
    return {dice_.between(10, 99), 1, decade + spread - 1};
  }

  Constant ratio(int decade) {
    const int sign = dice_.percent(80) ? 1 : -1;
    return {std::int64_t{sign} * dice_.between(1, 7), dice_.between(1, 5),
            decade + (is_wide() ? dice_.between(-1, 1) : 0)};
  }

  Constant level(bool is_effort) {
    const int sign = dice_.sign();
    return {std::int64_t{sign} * dice_.between(1, 9), 1, effort_decade_ - (is_effort ? 0 : impedance_decade_)};
  }

  Element source(Kind kind) {
    const bool is_effort = kind == Kind::effort_source;
    Waveform waveform;
    if (dice_.percent(50)) waveform.sine = level(is_effort);
    if (dice_.percent(25)) waveform.cosine = level(is_effort);
    // After a step in mid-run, a double is too coarse for the time steps that the fastest wide graphs need.
    if (!is_wide() && dice_.percent(20)) waveform.step = level(is_effort);
    if (waveform.is_zero() || dice_.percent(30)) waveform.offset = level(is_effort);
    return {.kind = kind, .waveform = waveform};
  }

  Element passive(Kind kind) {
    const int impedance = kind == Kind::capacitor ? -impedance_decade_ : impedance_decade_;
    Element element{.kind = kind, .value = coefficient(impedance + (kind == Kind::resistor ? 0 : time_decade_))};
    element.spelling = dice_.below(30);
    if (element.is_storage() && dice_.percent(20)) {
      element.initial = dice_.percent(10) ? Constant{} : level(kind == Kind::capacitor);
      element.initial_as_state = dice_.percent(50);
    }
    return element;
  }

  Kind source_kind() { return dice_.percent(50) ? Kind::effort_source : Kind::flow_source; }

  Element any_one_port() {
    const std::size_t roll = dice_.below(100);
    if (roll < 2) return {.kind = source_kind()};
    if (roll < 8) return source(source_kind());
    if (roll < 52) return passive(Kind::resistor);
    return passive(roll < 76 ? Kind::capacitor : Kind::inertia);
  }

  void attach(std::size_t junction, Element element) {
    const bool turn_round = element.is_source() && dice_.percent(70);
    graph_.attach(junction, std::move(element));
    if (turn_round) std::swap(graph_.bonds.back().from, graph_.bonds.back().to);
  }

  void join_through(std::size_t from, Element element, std::size_t to) {
    const std::size_t middle = graph_.add(std::move(element));
    graph_.bonds.push_back({from, middle});
    graph_.bonds.push_back({middle, to});
  }

  Element any_two_port() {
    if (dice_.percent(50)) return {.kind = Kind::transformer, .value = ratio(0)};
    return {.kind = Kind::gyrator, .value = ratio(impedance_decade_)};
  }

  void join(std::size_t from, std::size_t to) {
    if (dice_.percent(50)) std::swap(from, to);
    const bool bonded = std::ranges::any_of(
        graph_.bonds, [&](const Bond& bond) { return std::minmax(bond.from, bond.to) == std::minmax(from, to); });
    if (bonded || dice_.percent(40)) {
      join_through(from, any_two_port(), to);
    } else {
      graph_.bonds.push_back({from, to});
    }
  }

  /// Junctions are added first, so their indices count from 0.
  void build_tree(int extra_links) {
    const std::size_t junctions = (extra_links > 0 ? 2 : 1) + dice_.below(6);
    for (std::size_t i = 0; i < junctions; ++i) {
      graph_.add({.kind = dice_.percent(50) ? Kind::zero_junction : Kind::one_junction});
    }
    for (std::size_t i = 1; i < junctions; ++i) join(dice_.below(i), i);
    for (int i = 0; i < extra_links; ++i) {
      const auto [from, to] = dice_.pair_below(junctions);
      join(from, to);
    }
    attach(0, source(source_kind()));
    for (std::size_t i = 0; i < junctions; ++i) {
      const auto bonds =
          std::ranges::count_if(graph_.bonds, [i](const Bond& bond) { return bond.from == i || bond.to == i; });
      for (int count = dice_.between(bonds < 2 ? 1 : 0, 3); count > 0; --count) attach(i, any_one_port());
    }
  }

  void build_circuit() {
    const std::size_t nodes = 3 + dice_.below(4);
    for (std::size_t i = 0; i < nodes; ++i) graph_.add({.kind = Kind::zero_junction});
    std::vector<std::size_t> branches;
    const auto add_branch = [&](std::size_t from, std::size_t to) {
      if (dice_.percent(50)) std::swap(from, to);
      join_through(from, {.kind = Kind::one_junction}, to);
      branches.push_back(graph_.elements.size() - 1);
      attach(branches.back(), branches.size() == 1 ? source(source_kind()) : any_one_port());
      if (dice_.percent(30)) attach(branches.back(), any_one_port());
    };
    for (std::size_t i = 0; i < nodes; ++i) add_branch(i, (i + 1) % nodes);
    for (int count = dice_.between(0, 4); count > 0; --count) {
      const auto [from, to] = dice_.pair_below(nodes);
      add_branch(from, to);
    }
    if (dice_.percent(40)) {
      const auto [from, to] = dice_.pair_below(branches.size());
      join_through(branches[from], any_two_port(), branches[to]);
    }
    if (dice_.percent(50)) attach(dice_.below(nodes), {.kind = Kind::effort_source});
  }

  void build_gear_train() {
    const std::size_t shafts = 2 + dice_.below(4);
    for (std::size_t i = 0; i < shafts; ++i) graph_.add({.kind = Kind::one_junction});
    const bool turns_freely = dice_.percent(50);
    Constant closing_ratio{1};
    for (std::size_t i = 0; i < shafts; ++i) {
      const Constant gear = turns_freely && i + 1 == shafts ? closing_ratio : ratio(0);
      closing_ratio = {closing_ratio.numerator * gear.denominator, closing_ratio.denominator * gear.numerator};
      const std::size_t mesh = graph_.add({.kind = Kind::zero_junction});
      graph_.bonds.push_back({i, mesh});
      join_through(mesh, {.kind = Kind::transformer, .value = gear}, (i + 1) % shafts);
      if (dice_.percent(15)) attach(mesh, passive(dice_.percent(70) ? Kind::capacitor : Kind::resistor));
      if (dice_.percent(80)) attach(i, passive(Kind::inertia));
      if (dice_.percent(50)) attach(i, any_one_port());
    }
    attach(0, source(dice_.percent(60) ? Kind::effort_source : Kind::flow_source));
  }

  /// The span has one digit, and the sources turn a few radians in it.
  void choose_span() {
    double span = std::pow(10.0, time_decade_ + (is_wide() ? dice_.between(0, 6) : 1));
    const StateSpace space = derive_state_space(graph_);
    if (space.outcome == Outcome::runs) span = tractable_span(space, span);
    span *= 1.001;  // Keeps a round span clear of the edge at which its digit changes.
    const int decade = static_cast<int>(std::floor(std::log10(span)));
    graph_.stop = {static_cast<std::int64_t>(span / std::pow(10.0, decade)), 1, decade};
    graph_.frequency = {dice_.between(2, 12), graph_.stop.numerator, -decade};
  }

  Family family_;
  Dice dice_;
  LinearGraph graph_;
  int time_decade_ = 0;
  int impedance_decade_ = 0;
  int effort_decade_ = 0;
};

}  // namespace

LinearGraph random_graph(const Family& family, std::uint64_t seed) { return Generator(family, seed).generate(); }

ScrambledGraph scramble(const LinearGraph& original, std::uint64_t seed) {
  Dice dice(seed);
  ScrambledGraph result{original, dice.permutation(original.elements.size())};
  const std::vector<std::size_t> labels = dice.permutation(original.elements.size());
  for (std::size_t i = 0; i < original.elements.size(); ++i) {
    Element& element = result.graph.elements[result.new_index[i]];
    element = original.elements[i];
    element.name = "part" + std::to_string(labels[i]);
  }
  const std::vector<std::size_t> places = dice.permutation(original.bonds.size());
  for (std::size_t i = 0; i < original.bonds.size(); ++i) {
    const Bond& bond = original.bonds[i];
    result.graph.bonds[places[i]] = {result.new_index[bond.from], result.new_index[bond.to]};
  }
  return result;
}

}  // namespace bondsim::oracle
