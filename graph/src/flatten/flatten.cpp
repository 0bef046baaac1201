#include "graph/src/flatten/flatten.hpp"

#include "graph/src/elements/types.hpp"
#include "graph/src/flatten/bonds.hpp"
#include "graph/src/flatten/parameters.hpp"
#include "graph/src/flatten/review.hpp"
#include "graph/src/flatten/signals.hpp"

namespace bondsim::graph {
namespace {

using Space = NameTable::Space;

class Flattener {
 public:
  explicit Flattener(std::shared_ptr<const ModelData> model)
      : shop_(std::move(model)), graph_(shop_.graph), root_(graph_.model->document.root()) {}

  BondGraph run(const std::map<std::string, Value>& parameters) {
    read_header();
    const std::size_t faults_of_header = shop_.faults.count();
    with("functions", [&](Node node) { shop_.expressions.define_functions(node, shop_.faults); });
    shop_.faults.attempt(root_, [&] { define_parameters(shop_, root_.find("parameters"), parameters); });
    // With a wrong bound, every name in a `repeat` would be wrong too.
    if (shop_.faults.count() > faults_of_header && root_.find("repeat")) shop_.faults.raise();
    top_ = read_section(shop_, root_);
    const bool is_whole = shop_.faults.count() == 0;
    read_recipes(top_);
    declare_names();
    connect(is_whole);
    const Domains domains(shop_, [&](ShapeId shape) { return std::span(recipes_[shape].domains); });
    for (const BondId bond : graph_.bonds.ids()) graph_.bonds[bond].domain = domains.of(bond);
    define_laws(domains);
    finish(domains);
    return std::move(graph_);
  }

 private:
  template <typename Read>
  void with(std::string_view key, const Read& read) {
    if (const std::optional<Node> node = root_.find(key)) shop_.faults.attempt(*node, [&] { read(*node); });
  }

  /// Calls work(entry) for each copy of each entry of one kind.
  template <typename Item, typename Work>
  void for_each(std::vector<Item> Section::*kind, const Work& work) {
    for_each_copy(shop_, top_, [&](const Section& section) {
      for (const Item& item : section.*kind) work(item);
    });
  }

  /// The same with each copy's owner, for entries that were all declared.
  template <typename Work>
  void for_each_owner(std::vector<Entry> Section::*kind, std::size_t& next, const Work& work) {
    for_each(kind, [&](const Entry& entry) {
      const Owner owner = id_at<Owner>(next++);
      shop_.faults.attempt(
          entry.value, [&] { work(entry, owner); }, [&] { return graph_.name(owner); });
    });
  }

  void read_header() {
    constexpr std::array<std::string_view, 15> known{"format",    "name",   "description", "include",    "parameters",
                                                     "functions", "tables", "signals",     "components", "elements",
                                                     "bonds",     "repeat", "events",      "outputs",    "simulation"};
    with("format", [](Node node) {
      if (text_of(node, "'format'") != "1")
        fail(node, "this version of bondsim reads model format 1, not " + in_quotes(node.text()));
    });
    for (std::size_t i = 0; i < root_.size(); ++i) {
      const Node key = root_.key(i);
      shop_.faults.attempt(key, [&] {
        require_known_key(key, known, "a model");
        if (key.text() == "include" || key.text() == "tables" || key.text() == "components") {
          fail(key, in_quotes(key.text()) + " is not available in this version of bondsim");
        }
      });
    }
    // What these would have defined is missing, so nothing else can be judged.
    const auto lacks = [&](std::string_view key) { return !root_.find(key); };
    if (!lacks("include") || !lacks("tables") || !lacks("components") || lacks("elements")) shop_.faults.raise();
    with("name", [&](Node node) { graph_.outline.name = node.is_empty() ? "" : text_of(node, "'name'"); });
    with("description", [](Node node) { return node.is_empty() ? "" : text_of(node, "'description'"); });
  }

  void read_recipes(Section& section) {
    for (Entry& entry : section.elements) {
      Recipe recipe;
      Shape shape{.kind = Shape::Class::unreadable, .type = {}};
      const auto read = [&] { std::tie(shape, recipe) = read_element(shop_, entry.key, entry.value); };
      shop_.faults.attempt(entry.value, read, [&] { return std::string(entry.key.text()); });
      entry.shape = graph_.shapes.add(std::move(shape));
      recipes_.add(std::move(recipe));
    }
    for (Section& inner : section.repeats) read_recipes(inner);
  }

  void declare_element(const Entry& entry) {
    const Owner owner = shop_.declare(Space::element, entry.key, entry.name);
    const Shape& shape = graph_.shapes[entry.shape];
    graph_.elements.add({entry.shape, narrow(graph_.terminals.size()), id_at<StateId>(graph_.outline.states.size())});
    graph_.terminals.insert(graph_.terminals.end(), shape.terminals.size(), none<BondId>);
    shop_.equations.set_owner(owner);
    for (std::size_t i = 0; i < shape.states.size(); ++i) shop_.add_state(owner);
  }

  void declare_names() {
    Census census;
    if (!shop_.faults.attempt(root_, [&] { census = take_census(shop_, top_); })) shop_.faults.raise();
    graph_.names.reserve(census.entries);
    graph_.bonds.reserve(census.bonds);
    const auto declare_all = [&](std::vector<Entry> Section::*kind, const auto& declare) {
      for_each(kind, [&](const Entry& entry) { shop_.faults.attempt(entry.key, [&] { declare(entry); }); });
    };
    const std::size_t faults_before = shop_.faults.count();
    declare_all(&Section::elements, [&](const Entry& entry) { declare_element(entry); });
    declare_all(&Section::signals, [&](const Entry& entry) { declare_signal(shop_, entry); });
    declare_all(&Section::events, [&](const Entry& entry) { shop_.declare(Space::event, entry.key, entry.name); });
    if (shop_.faults.count() > faults_before) shop_.faults.raise();
    if (census.entries > 0) return;
    shop_.faults.raise();
    fail(root_, "the model has no elements; list them under 'elements'");
  }

  void connect(bool is_whole) {
    const std::size_t faults_before = shop_.faults.count();
    for_each(&Section::bonds,
             [&](const BondLine& line) { shop_.faults.attempt(line.node, [&] { add_bonds(shop_, line); }); });
    shop_.equations.set_owner(none<Owner>);
    lay_wires(shop_);
    // After a faulty bond, missing ones are only its echo.
    if (is_whole && shop_.faults.count() == faults_before) require_connections(shop_);
  }

  void define_laws(const Domains& domains) {
    for (const auto& captured : shop_.expressions.captured_names()) {
      shop_.faults.attempt(captured.first, [&] {
        Workshop::at(captured.first, [&] { return shop_.scope.variable(captured.second, {}); });
      });
    }
    with("simulation", [&](Node node) { read_settings(shop_, node); });
    std::size_t next = graph_.elements.size();
    for_each_owner(&Section::signals, next,
                   [&](const Entry& entry, Owner owner) { define_signal(shop_, entry, owner); });
    for_each_owner(&Section::events, next, [&](const Entry& entry, Owner owner) { define_event(shop_, entry, owner); });
    next = 0;
    Site site(shop_, domains);
    for_each_owner(&Section::elements, next, [&](const Entry& entry, Owner owner) {
      if (!recipes_[entry.shape].build) return;
      site.move_to(owner);
      recipes_[entry.shape].build(site);
    });
    shop_.scope.element = none<Owner>;
  }

  void finish(const Domains& domains) {
    core::Outline& outline = graph_.outline;
    std::vector<Var> integrated;
    for (const core::State& state : outline.states) {
      if (state.is_signal) integrated.push_back(state.value);
    }
    if (shop_.faults.count() == 0)
      outline.jumps = core::latch_jumps(outline.equations, outline.held.size(), integrated);
    for (const std::function<void()>& work : shop_.finishing) work();
    with("outputs", [&](Node node) { define_outputs(shop_, node); });
    shop_.faults.raise();

    std::vector<Product> energies;
    for (const core::Store& store : outline.ledger.stores) energies.push_back({Equations::one, store.energy});
    outline.equations.set_owner(none<Owner>);
    outline.ledger.total_energy = outline.equations.sum(energies);
    graph_.network.finish(outline.equations);
    loosen_sources(graph_);
    mark_feedback(outline, graph_.network, shop_.supplies);
    warn_of_absolute_zero(graph_, domains);
    pin_ratios_in_loops(shop_);
    for (const Var parameter : shop_.scope.structural_parameters()) shop_.pin(parameter, false);
    std::sort(outline.pins.begin(), outline.pins.end());
    outline.pins.erase(std::unique(outline.pins.begin(), outline.pins.end()), outline.pins.end());
  }

  Workshop shop_;
  BondGraph& graph_;
  Node root_;
  Section top_;
  Table<ShapeId, Recipe> recipes_;
};

}  // namespace

BondGraph flatten(std::shared_ptr<const ModelData> model, const std::map<std::string, Value>& parameters) {
  return Flattener(std::move(model)).run(parameters);
}

}  // namespace bondsim::graph
