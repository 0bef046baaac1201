#include "graph/src/flatten/flatten.hpp"

#include "graph/src/elements/types.hpp"
#include "graph/src/flatten/bonds.hpp"
#include "graph/src/flatten/catalogue.hpp"
#include "graph/src/flatten/copies.hpp"
#include "graph/src/flatten/instance_keys.hpp"
#include "graph/src/flatten/parameters.hpp"
#include "graph/src/flatten/review.hpp"
#include "graph/src/flatten/signals.hpp"
#include "graph/src/flatten/tables.hpp"
#include "graph/src/model/includes.hpp"
#include "graph/src/units/inference.hpp"

namespace bondsim::graph {
namespace {

using Space = NameTable::Space;

class Flattener {
 public:
  Flattener(std::shared_ptr<const ModelData> model, const std::map<std::string, Value>& parameters)
      : shop_(std::move(model)),
        graph_(shop_.graph),
        root_(graph_.model->document.root()),
        parameters_(parameters),
        catalogue_(shop_),
        instances_(shop_, parameters) {}

  BondGraph run() {
    read_header();
    read_definitions();
    const std::size_t faults_of_definitions = shop_.faults.count();
    catalogue_.read_all_own();
    top_ = read_section(shop_, catalogue_, root_);
    const bool is_whole = shop_.faults.count() == 0;
    // Without one of its instances, all that the model says of it would be wrong too.
    const bool lacks_instances = shop_.faults.count() > faults_of_definitions && catalogue_.is_involved();
    read_recipes(top_);
    for (Component& component : catalogue_.components()) read_recipes(component.body);
    if (lacks_instances) shop_.faults.raise();
    declare_names();
    connect(is_whole);
    Domains domains(shop_);
    define_signals();
    settle_domains(domains);
    build_elements(domains);
    finish(domains);
    return std::move(graph_);
  }

 private:
  template <typename Read>
  void with(Node root, std::string_view key, const Read& read) {
    if (const std::optional<Node> node = root.find(key)) shop_.faults.attempt(*node, [&] { read(*node); });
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

  void check_keys(Node root) {
    constexpr std::array<std::string_view, 15> known{"format",    "name",   "description", "include",    "parameters",
                                                     "functions", "tables", "signals",     "components", "elements",
                                                     "bonds",     "repeat", "events",      "outputs",    "simulation"};
    with(root, "format", [](Node node) {
      if (text_of(node, "'format'") != "1")
        fail(node, "this version of bondsim reads model format 1, not " + in_quotes(node.text()));
    });
    for (std::size_t i = 0; i < root.size(); ++i)
      shop_.faults.attempt(root.key(i), [&] { require_known_key(root.key(i), known, "a model"); });
  }

  void read_header() {
    graph_.outline.findings = graph_.model->warnings;
    check_keys(root_);
    for (const Node::Index root : graph_.model->included) check_keys(graph_.node(root));
    // A misspelt key may be what everything else needs.
    if (!root_.find("elements") || !graph_.model->included.empty()) shop_.faults.raise();
    with(root_, "name", [&](Node node) { graph_.outline.name = node.is_empty() ? "" : text_of(node, "'name'"); });
    with(root_, "description", [](Node node) { return node.is_empty() ? "" : text_of(node, "'description'"); });
  }

  /// Functions, tables, components and parameters.
  void read_definitions() {
    const std::size_t faults_before = shop_.faults.count();
    Functions& functions = shop_.expressions.own_functions();
    for (const auto& [name, function] : graph_.model->functions) functions.add(name, function);
    std::vector<Node::Index> roots = graph_.model->included;
    roots.push_back(root_.index());
    for (const Node::Index index : roots) {
      const Node root = graph_.node(index);
      with(root, "functions", [&](Node node) { shop_.expressions.functions_at(node).read(node, shop_.faults); });
      with(root, "tables", [&](Node node) { define_tables(shop_, node); });
      with(root, "components", [&](Node node) { catalogue_.add(node); });
    }
    functions.check(shop_.faults);
    shop_.faults.attempt(root_, [&] { define_parameters(shop_, root_.find("parameters"), parameters_); });
    for (const std::function<void()>& work : shop_.after_parameters) work();
    // With a wrong bound, every name in a `repeat` would be wrong too.
    if (shop_.faults.count() > faults_before && (root_.find("repeat") || catalogue_.is_involved()))
      shop_.faults.raise();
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
    if (!shop_.faults.attempt(root_, [&] {
          census = take_census(shop_, instances_, top_);
          instances_.require_replacements_used();
        }))
      shop_.faults.raise();
    // Inside the instance, a value in the wrong unit would only cause echoes.
    const std::size_t faults_before = shop_.faults.count();
    check_units_of_constants(shop_);
    graph_.names.reserve(census.entries);
    graph_.bonds.reserve(census.bonds);
    const auto declare_all = [&](std::vector<Entry> Section::*kind, const auto& declare) {
      for_each(kind, [&](const Entry& entry) { shop_.faults.attempt(entry.key, [&] { declare(entry); }); });
    };
    declare_all(&Section::elements, [&](const Entry& entry) { declare_element(entry); });
    declare_all(&Section::signals, [&](const Entry& entry) { declare_signal(shop_, entry); });
    declare_all(&Section::events, [&](const Entry& entry) { shop_.declare(Space::event, entry.key, entry.name); });
    if (shop_.faults.count() > faults_before) shop_.faults.raise();
    for_each_instance(shop_, top_, [&](const Use& use, InstanceId id) { instances_.find_ports(id, *use.component); });
    if (shop_.faults.count() > faults_before) shop_.faults.raise();
    if (census.entries > 0) return;
    shop_.faults.raise();
    fail(root_, root_.find("components")
                    ? "this file only defines components; include it in a model, and use them under 'elements'"
                    : "the model has no elements; list them under 'elements'");
  }

  void connect(bool is_whole) {
    const std::size_t faults_before = shop_.faults.count();
    for_each(&Section::bonds, [&](const BondLine& line) {
      shop_.faults.attempt(line.node, [&] { add_bonds(shop_, instances_, line); });
    });
    shop_.equations.set_owner(none<Owner>);
    lay_wires(shop_);
    // After a faulty bond, missing ones are only its echo.
    if (is_whole && shop_.faults.count() == faults_before) require_connections(shop_);
  }

  void define_signals() {
    for (const auto& captured : shop_.expressions.own_functions().captured_names()) {
      // An included function may be one that this model never calls.
      if (captured.first.file() != root_.file() && !captured.first.file().empty()) continue;
      shop_.faults.attempt(captured.first,
                           [&] { located(captured.first, [&] { return shop_.scope.variable(captured.second, {}); }); });
    }
    with(root_, "simulation", [&](Node node) { read_settings(shop_, node); });
    instances_.define_varying_values();
    std::size_t next = graph_.elements.size();
    for_each_owner(&Section::signals, next,
                   [&](const Entry& entry, Owner owner) { define_signal(shop_, entry, owner); });
    for_each_owner(&Section::events, next, [&](const Entry& entry, Owner owner) { define_event(shop_, entry, owner); });
  }

  /// Calls work(value, instance) for each instance that has this key.
  void for_each_instance_key(std::string_view key, const std::function<void(Node, InstanceId)>& work) {
    for_each_instance(shop_, top_, [&](const Use& use, InstanceId id) {
      with(use.entry.value, key, [&](Node value) { work(value, id); });
    });
  }

  void claim_domains(Domains& domains, bool defaults) {
    for (const Owner owner : graph_.elements.ids()) {
      for (const DomainClaim& claim : recipes_[graph_.elements[owner].shape].domains) {
        if (claim.is_default == defaults) shop_.faults.attempt(claim.where, [&] { domains.claim(owner, claim); });
      }
    }
  }

  /// Ends with `conclusion`.
  void infer_domains(Domains& domains, void (DomainInference::*conclusion)()) {
    if (!graph_.units.has_any) return;
    domains.publish();
    requirements_.resize(graph_.shapes.size());
    DomainInference inference(shop_, domains);
    std::size_t next = 0;
    for_each_owner(&Section::elements, next, [&](const Entry& entry, Owner owner) {
      if (!recipes_[entry.shape].build) return;
      std::optional<std::vector<Requirement>>& requirements = requirements_[entry.shape];
      if (!requirements) requirements = read_requirements(shop_, graph_.shapes[entry.shape], entry.value);
      shop_.scope.element = owner;
      for (const Requirement& requirement : *requirements) inference.apply(owner, requirement);
    });
    shop_.scope.element = none<Owner>;
    (inference.*conclusion)();
  }

  void settle_domains(Domains& domains) {
    claim_domains(domains, false);
    for_each_instance_key(
        "domain", [&](Node value, InstanceId id) { claim_port_domains(shop_, domains, value, instances_.ports(id)); });
    infer_domains(domains, &DomainInference::follow_hints);
    claim_domains(domains, true);
    // Again, for the laws that read variables whose units were not known before.
    infer_domains(domains, &DomainInference::warn_of_doubts);
    domains.publish();
    domains.finish(shop_.faults);
  }

  void build_elements(const Domains& domains) {
    std::size_t next = 0;
    Site site(shop_, domains);
    for_each_owner(&Section::elements, next, [&](const Entry& entry, Owner owner) {
      if (!recipes_[entry.shape].build) return;
      site.move_to(owner);
      recipes_[entry.shape].build(site);
    });
    shop_.scope.element = none<Owner>;
    shop_.equations.set_owner(none<Owner>);
    if (shop_.faults.count() > 0) return;
    std::optional<InitialValueSetter> setter;
    for_each_instance_key("initial",
                          [&](Node map, InstanceId id) { (setter ? *setter : setter.emplace(shop_)).set(map, id); });
  }

  void finish(const Domains& domains) {
    core::Outline& outline = graph_.outline;
    std::vector<Var> integrated;
    for (const core::State& state : outline.states) {
      if (state.is_signal) integrated.push_back(state.value);
    }
    run_unit_checks(shop_);
    if (shop_.faults.count() == 0)
      outline.jumps = core::latch_jumps(outline.equations, outline.held.size(), integrated);
    for (const std::function<void()>& work : shop_.finishing) work();

    std::vector<Product> energies;
    for (const core::Store& store : outline.ledger.stores) energies.push_back({Equations::one, store.energy});
    outline.equations.set_owner(none<Owner>);
    outline.ledger.total_energy = outline.equations.sum(energies);
    with(root_, "outputs", [&](Node node) { define_outputs(shop_, node); });
    run_unit_checks(shop_);
    shop_.faults.raise();

    graph_.network.finish(outline.equations);
    loosen_sources(graph_);
    mark_feedback(outline, graph_.network, shop_.supplies);
    find_streams(graph_);
    warn_of_absolute_zero(graph_, domains);
    pin_ratios_in_loops(shop_);
    for (const Var parameter : shop_.scope.structural_parameters()) shop_.pin(parameter, false);
    std::sort(outline.pins.begin(), outline.pins.end());
    outline.pins.erase(std::unique(outline.pins.begin(), outline.pins.end()), outline.pins.end());
  }

  Workshop shop_;
  BondGraph& graph_;
  Node root_;
  const std::map<std::string, Value>& parameters_;
  Catalogue catalogue_;
  Instances instances_;
  Section top_;
  Table<ShapeId, Recipe> recipes_;
  Table<ShapeId, std::optional<std::vector<Requirement>>> requirements_;
};

}  // namespace

BondGraph flatten(std::shared_ptr<const ModelData> model, const std::map<std::string, Value>& parameters) {
  return Flattener(with_includes(std::move(model)), parameters).run();
}

}  // namespace bondsim::graph
