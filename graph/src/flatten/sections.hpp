#pragma once

#include "graph/src/flatten/workshop.hpp"

namespace bondsim::graph {

/// The most elements, signals and events that a model may have once it is written out; and the most bonds.
constexpr std::size_t max_entries = 10'000'000;
constexpr std::size_t max_bonds = 2 * max_entries;

/// One entry of `elements`, `signals` or `events`, read once for all its copies.
struct Entry {
  Node key;
  Node value;
  core::Reference name;
  ShapeId shape{};  ///< Of an element.
};

/// One line of `bonds`: a chain, whose last link goes to each of the ends from `fan` on.
struct BondLine {
  Node node;
  std::vector<core::Reference> ends;
  std::size_t fan = 0;
};

/// The model's top level, or one entry of a `repeat`.
struct Section {
  struct Loop {
    Node range;
    std::string index;
    core::Formula first;
    core::Formula last;
  };

  std::vector<Loop> loops;
  std::vector<Entry> elements;
  std::vector<Entry> signals;
  std::vector<Entry> events;
  std::vector<BondLine> bonds;
  std::vector<Section> repeats;
};

Section read_section(Workshop& shop, Node map);

struct Census {
  std::size_t entries = 0;
  std::size_t bonds = 0;
};

/// Counts without writing anything out, and refuses a model past the limits.
Census take_census(Workshop& shop, const Section& top);

/// Calls visit(section) for each copy of each section, with the scope's indices set, in the same order every time.
void for_each_copy(Workshop& shop, const Section& section, const std::function<void(const Section&)>& visit);

}  // namespace bondsim::graph
