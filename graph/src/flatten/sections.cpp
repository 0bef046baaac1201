#include "graph/src/flatten/sections.hpp"

namespace bondsim::graph {
namespace {

void read_entries(Workshop& shop, Node map, std::string_view key, std::vector<Entry>& entries) {
  const std::optional<Node> found = map.find(key);
  if (!found) return;
  shop.faults.attempt(*found, [&] { require_map(*found, in_quotes(key)); });
  for (std::size_t i = 0; found->is_map() && i < found->size(); ++i) {
    const Node name = found->key(i);
    shop.faults.attempt(name, [&] {
      entries.push_back({name, found->value(i), shop.expressions.name(name, name.text())});
    });
  }
}

BondLine read_bond_line(const Workshop& shop, Node node) {
  const std::string_view text = text_of(node, "a bond");
  if (text.find("->") == std::string_view::npos || text.find("<-") != std::string_view::npos) {
    fail(node, "a bond is written 'a -> b', with power counted from a to b", Code::syntax);
  }
  BondLine line{node, {}};
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const char next = at < text.size() ? text[at] : ',';
    depth += next == '[' ? 1 : next == ']' ? -1 : 0;
    const bool is_arrow = text.substr(at).starts_with("->");
    if (at < text.size() && (depth > 0 || (!is_arrow && next != ','))) continue;
    line.ends.push_back(shop.expressions.name(node, text.substr(start, at - start), start));
    if (is_arrow && line.fan + 1 != line.ends.size()) {
      fail(node, "only the last link of a chain may fan out; give the rest a line of its own", Code::syntax, at);
    }
    if (is_arrow) line.fan = line.ends.size();
    start = (at += is_arrow ? 1 : 0) + 1;
  }
  if (line.fan == 0) fail(node, "a '[' is not closed", Code::syntax);
  return line;
}

Section::Loop read_loop(Workshop& shop, Node key, Node range) {
  if (!core::is_name(key.text())) fail(key, in_quotes(key.text()) + " is no name for an index", Code::syntax);
  require_free_name(key, key.text(), "an index");
  if (shop.outline.parameters.contains(key.text()) || shop.scope.index(key.text())) {
    fail(key, "the index " + in_quotes(key.text()) + " has the name of a parameter or of an outer index; rename one");
  }
  const std::string_view text = range.text();
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) fail(range, "a range is written FIRST..LAST, as in 1..N", Code::syntax);
  return {range, std::string(key.text()), shop.expressions.formula(range, text.substr(0, dots), 0),
          shop.expressions.formula(range, text.substr(dots + 2), dots + 2)};
}

Section read_repeat(Workshop& shop, Node map) {
  require_known_keys(map, {"for", "elements", "bonds", "signals", "events", "repeat"}, "an entry of 'repeat'");
  const std::optional<Node> ranges = map.find("for");
  if (!ranges || !ranges->is_map() || ranges->size() == 0) {
    fail(ranges.value_or(map), "an entry of 'repeat' needs its indices, as in 'for: {k: 1..N}'");
  }
  if (shop.scope.indices.size() + ranges->size() > core::max_nesting) {
    fail(*ranges, "more than " + std::to_string(core::max_nesting) + " indices are nested here", Code::limit);
  }
  std::vector<Section::Loop> loops;
  for (std::size_t i = 0; i < ranges->size(); ++i) loops.push_back(read_loop(shop, ranges->key(i), ranges->value(i)));
  for (const Section::Loop& loop : loops) shop.scope.indices.emplace_back(loop.index, 0);
  Section section = read_section(shop, map);
  shop.scope.indices.resize(shop.scope.indices.size() - loops.size());
  section.loops = std::move(loops);
  return section;
}

std::pair<double, double> bounds(Workshop& shop, const Section::Loop& loop) {
  return Workshop::at(loop.range, [&] {
    return std::pair{shop.scope.whole_number(loop.first, 0), shop.scope.whole_number(loop.last, 0)};
  });
}

/// Calls visit() for each value of the indices from `level` on, up to `end`.
template <typename Visit>
void run_loops(Workshop& shop, const Section& section, std::size_t level, std::size_t end, const Visit& visit) {
  if (level == end) return visit();
  const auto [first, last] = bounds(shop, section.loops[level]);
  shop.scope.indices.emplace_back(section.loops[level].index, first);
  for (; shop.scope.indices.back().second <= last; ++shop.scope.indices.back().second) {
    run_loops(shop, section, level + 1, end, visit);
  }
  shop.scope.indices.pop_back();
}

class Counter {
 public:
  explicit Counter(Workshop& shop) : shop_(shop) {}

  void count(const Section& section, std::size_t level = 0) {
    if (level == section.loops.size()) {
      add_copies(section, 1);
      for (const Section& inner : section.repeats) count(inner);
      return;
    }
    const auto [first, last] = bounds(shop_, section.loops[level]);
    const double turns = std::max(0.0, last - first + 1);
    // Turns are limited too, or a loop around nothing could run for ever.
    turns_ += turns;
    const Node range = section.loops[level].range;
    if (level + 1 == section.loops.size() && section.repeats.empty()) {
      add_copies(section, turns);
    } else if (turns_ <= max_bonds) {
      run_loops(shop_, section, level, level + 1, [&] { count(section, level + 1); });
    }
    if (entries_ > max_entries || bonds_ > max_bonds || turns_ > max_bonds) {
      fail(range,
           "written out, the model is too large: the limits are " + std::to_string(max_entries) +
               " elements and signals, and " + std::to_string(max_bonds) + " bonds or turns of 'repeat'",
           Code::limit);
    }
  }

  [[nodiscard]] Census census() const { return {static_cast<std::size_t>(entries_), static_cast<std::size_t>(bonds_)}; }

 private:
  void add_copies(const Section& section, double copies) {
    entries_ += copies * static_cast<double>(section.elements.size() + section.signals.size() + section.events.size());
    for (const BondLine& line : section.bonds) bonds_ += copies * static_cast<double>(line.ends.size() - 1);
  }

  Workshop& shop_;
  double entries_ = 0;
  double bonds_ = 0;
  double turns_ = 0;
};

}  // namespace

Section read_section(Workshop& shop, Node map) {
  Section section;
  read_entries(shop, map, "elements", section.elements);
  read_entries(shop, map, "signals", section.signals);
  read_entries(shop, map, "events", section.events);
  const auto read_list = [&](std::string_view key, const auto& read_item) {
    const std::optional<Node> list = map.find(key);
    if (!list || !shop.faults.attempt(*list, [&] { require_list(*list, in_quotes(key)); })) return;
    for (std::size_t i = 0; i < list->size(); ++i)
      shop.faults.attempt(list->value(i), [&] { read_item(list->value(i)); });
  };
  read_list("bonds", [&](Node line) { section.bonds.push_back(read_bond_line(shop, line)); });
  read_list("repeat", [&](Node entry) { section.repeats.push_back(read_repeat(shop, entry)); });
  return section;
}

Census take_census(Workshop& shop, const Section& top) {
  Counter counter(shop);
  counter.count(top);
  return counter.census();
}

void for_each_copy(Workshop& shop, const Section& section, const std::function<void(const Section&)>& visit) {
  run_loops(shop, section, 0, section.loops.size(), [&] {
    visit(section);
    for (const Section& inner : section.repeats) for_each_copy(shop, inner, visit);
  });
}

}  // namespace bondsim::graph
