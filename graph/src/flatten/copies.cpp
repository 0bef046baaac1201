#include "graph/src/flatten/copies.hpp"

namespace bondsim::graph {
namespace {

std::pair<double, double> bounds(Workshop& shop, const Section::Loop& loop) {
  return located(loop.range, [&] {
    return std::pair{shop.scope.whole_number(loop.first, 0), shop.scope.whole_number(loop.last, 0)};
  });
}

/// Calls visit() for each value of the indices from `level` on, up to `end`.
template <typename Visit>
void run_loops(Workshop& shop, const Section& section, std::size_t level, std::size_t end, const Visit& visit) {
  if (level == end) return visit();
  const auto [first, last] = bounds(shop, section.loops[level]);
  shop.scope.indices.emplace_back(section.loops[level].index, first);
  for (; shop.scope.indices.back().second <= last; ++shop.scope.indices.back().second)
    run_loops(shop, section, level + 1, end, visit);
  shop.scope.indices.pop_back();
}

class Counter {
 public:
  Counter(Workshop& shop, Instances& instances) : shop_(shop), instances_(instances) {}

  void count(const Section& section, std::size_t level = 0) {
    if (level == section.loops.size()) {
      add_copies(section, 1);
      for (const Use& use : section.uses) count(use);
      for (const Section& inner : section.repeats) count(inner);
      return;
    }
    const auto [first, last] = bounds(shop_, section.loops[level]);
    const double turns = std::max(0.0, last - first + 1);
    // Turns are limited too, or a loop around nothing could run for ever.
    turns_ += turns;
    const Node range = section.loops[level].range;
    const bool is_innermost = level + 1 == section.loops.size();
    double least = 0;
    for (const Use& use : section.uses) least += use.component->least_entries;
    require_room(range, is_innermost ? turns * least : 0);
    if (is_innermost && section.repeats.empty() && section.uses.empty()) {
      add_copies(section, turns);
    } else {
      run_loops(shop_, section, level, level + 1, [&] { count(section, level + 1); });
    }
    require_room(range, 0);
  }

  [[nodiscard]] Census census() const { return {static_cast<std::size_t>(entries_), static_cast<std::size_t>(bonds_)}; }

 private:
  void count(const Use& use) {
    require_room(use.entry.key, use.component->least_entries);
    ++entries_;
    const Inside inside(shop_.scope, instances_.add(use));
    if (!shop_.faults.attempt(use.component->key, [&] { count(use.component->body); })) shop_.faults.raise();
  }

  void add_copies(const Section& section, double copies) {
    entries_ += copies * static_cast<double>(section.elements.size() + section.signals.size() + section.events.size());
    for (const BondLine& line : section.bonds) bonds_ += copies * static_cast<double>(line.ends.size() - 1);
  }

  void require_room(Node where, double entries) const {
    if (entries_ + entries <= max_entries && bonds_ <= max_bonds && turns_ <= max_bonds) return;
    fail(where,
         "written out, the model is too large: the limits are " + std::to_string(max_entries) +
             " elements and signals, and " + std::to_string(max_bonds) + " bonds or turns of 'repeat'",
         Code::limit);
  }

  Workshop& shop_;
  Instances& instances_;
  double entries_ = 0;
  double bonds_ = 0;
  double turns_ = 0;
};

/// Meets the instances in the order in which the census made them.
struct Walk {
  Workshop& shop;
  std::function<void(const Section&)> visit_section;
  std::function<void(const Use&, InstanceId)> visit_instance;
  std::size_t instances = 0;

  void through(const Section& section) {
    run_loops(shop, section, 0, section.loops.size(), [&] {
      if (visit_section) visit_section(section);
      for (const Use& use : section.uses) {
        const auto id = id_at<InstanceId>(instances++);
        if (visit_instance) visit_instance(use, id);
        const Inside inside(shop.scope, id);
        through(use.component->body);
      }
      for (const Section& inner : section.repeats) through(inner);
    });
  }
};

}  // namespace

Census take_census(Workshop& shop, Instances& instances, const Section& top) {
  Counter counter(shop, instances);
  counter.count(top);
  return counter.census();
}

void for_each_copy(Workshop& shop, const Section& top, const std::function<void(const Section&)>& visit) {
  Walk{shop, visit, {}}.through(top);
}

void for_each_instance(Workshop& shop, const Section& top, const std::function<void(const Use&, InstanceId)>& visit) {
  if (!shop.graph.instances.empty()) Walk{shop, {}, visit}.through(top);
}

}  // namespace bondsim::graph
