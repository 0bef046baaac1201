#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bondsim::oracle {

/// numerator / denominator × 10^decade. The oracle reads it exactly; the product reads its text.
struct Constant {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;
  int decade = 0;
};

enum class Kind {
  zero_junction,
  one_junction,
  effort_source,
  flow_source,
  resistor,
  capacitor,
  inertia,
  transformer,
  gyrator,
};

/// offset + sine·sin(ωt) + cosine·cos(ωt) + step·[t ≥ step time]. All sources of a graph share ω and the step time.
struct Waveform {
  Constant offset{};
  Constant sine{};
  Constant cosine{};
  Constant step{};

  [[nodiscard]] bool is_zero() const {
    return offset.numerator == 0 && sine.numerator == 0 && cosine.numerator == 0 && step.numerator == 0;
  }
};

struct Element {
  std::string name{};
  Kind kind = Kind::zero_junction;
  Constant value{};  ///< The resistance, capacitance, inertance or ratio.
  Waveform waveform{};
  std::optional<Constant> initial{};  ///< The effort of a C, the flow of an I.
  bool initial_as_state = false;      ///< Write `initial` as q or p.
  std::size_t spelling = 0;           ///< Picks one of the equivalent ways to write the law; any number will do.

  [[nodiscard]] bool is_junction() const { return kind == Kind::zero_junction || kind == Kind::one_junction; }
  [[nodiscard]] bool is_source() const { return kind == Kind::effort_source || kind == Kind::flow_source; }
  [[nodiscard]] bool is_storage() const { return kind == Kind::capacitor || kind == Kind::inertia; }
  [[nodiscard]] bool is_one_port() const { return is_source() || is_storage() || kind == Kind::resistor; }
};

/// Its ends are indices of elements.
struct Bond {
  std::size_t from = 0;
  std::size_t to = 0;
};

/// A run has this many intervals between its rows. The sources step in the middle of one of them.
inline constexpr std::size_t row_intervals = 20;
inline constexpr std::size_t last_row_before_step = 10;

/// A bond graph with constant, positive R, C and I.
struct LinearGraph {
  std::vector<Element> elements{};
  std::vector<Bond> bonds{};
  Constant stop{1};
  Constant frequency{1};  ///< ω, in rad/s.

  /// Adds an element and returns its index. One with no name is named after its type and index.
  std::size_t add(Element element);
  /// Adds a one-port with its bond from `junction`.
  void attach(std::size_t junction, Element element);
};

/// The graph as a model file.
std::string to_yaml(const LinearGraph& graph);

}  // namespace bondsim::oracle
