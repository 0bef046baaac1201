#include "graph/src/flatten/flatten.hpp"

#include "graph/src/elements/types.hpp"
#include "graph/src/flatten/bonds.hpp"
#include "graph/src/flatten/component_table.hpp"
#include "graph/src/flatten/conditions.hpp"
#include "graph/src/flatten/declarations.hpp"
#include "graph/src/flatten/domain_resolution.hpp"
#include "graph/src/flatten/final_passes.hpp"
#include "graph/src/flatten/flat_laws.hpp"
#include "graph/src/flatten/instance_keys.hpp"
#include "graph/src/flatten/model_size.hpp"
#include "graph/src/flatten/parameters.hpp"
#include "graph/src/flatten/preamble.hpp"
#include "graph/src/flatten/signals.hpp"
#include "graph/src/flatten/thermal_limits.hpp"
#include "graph/src/flatten/traversal.hpp"
#include "graph/src/model/includes.hpp"
#include "graph/src/units/ambiguous_suffixes.hpp"
#include "graph/src/units/checks.hpp"

namespace bondsim::graph {
namespace {

using Space = NameTable::Space;

class Flattener {
 public:
  Flattener(std::shared_ptr<const ModelData> model, const std::map<std::string, Value>& parameters)
      : context_(std::move(model)),
        graph_(context_.graph()),
        root_(graph_.model->document.root()),
        parameters_(parameters),
        component_table_(context_),
        instances_(context_, parameters),
        bounds_(graph_) {}

  BondGraph run() {
    read_header(context_);
    read_definitions(context_, component_table_, parameters_);
    const std::size_t faults_of_definitions = context_.faults().count();
    component_table_.read_all_own();
    top_ = read_section(context_, component_table_, root_);
    const bool is_whole = context_.faults().count() == 0;
    // If an instance is missing, every reference to it would be a follow-on error.
    const bool lacks_instances = context_.faults().count() > faults_of_definitions && component_table_.is_involved();
    read_element_definitions(top_);
    for (Component& component : component_table_.components()) read_element_definitions(component.body);
    if (lacks_instances) context_.faults().raise();
    const ModelSize size = measure();
    reserve(size);
    declare_names();
    connect(size.bonds, is_whole);
    Domains domains(graph_);
    define_signals();
    resolve_domains(context_, top_, instances_, domains);
    build_elements(domains);
    finish_equations();
    run_final_passes(domains);
    return std::move(graph_);
  }

 private:
  void read_element_definitions(Section& section) {
    for (Entry& entry : section.elements) {
      Signature signature{.kind = Signature::Class::unreadable, .type = {}};
      const auto read = [&] {
        std::tie(signature, entry.definition) = read_element(context_.parser(), entry.key, entry.value);
      };
      context_.faults().attempt(entry.value, read, [&] { return std::string(entry.key.text()); });
      const auto [known, is_new] = signature_ids_.try_emplace(std::move(signature));
      if (is_new) known->second = graph_.signatures.add(known->first);
      entry.signature = known->second;
    }
    for (Section& inner : section.repeats) read_element_definitions(inner);
  }

  void declare_element(const Entry& entry) {
    const Owner owner = declare_name(graph_, context_.scope(), Space::element, entry.key, entry.name);
    const Signature& signature = graph_.signatures[entry.signature];
    graph_.elements.add(
        {entry.signature, narrow(graph_.terminals.size()), id_at<StateId>(graph_.description.states.size())});
    graph_.terminals.insert(graph_.terminals.end(), signature.terminals.size(), none<BondId>);
    context_.equations().set_owner(owner);
    for (std::size_t i = 0; i < signature.states.size(); ++i) context_.add_state(owner);
  }

  ModelSize measure() {
    ModelSize size;
    const auto count = [&] {
      size = measure_model(context_, instances_, top_);
      instances_.require_replacements_used();
    };
    if (!context_.faults().attempt(root_, count)) context_.faults().raise();
    return size;
  }

  /// Growth by doubling would need up to three times the memory, and time to copy.
  void reserve(const ModelSize& size) {
    graph_.names.reserve(size.entries);
    graph_.declarations.reserve(size.entries);
    graph_.elements.reserve(size.elements);
    graph_.terminals.reserve(size.terminals);
    graph_.bonds.reserve(size.bonds);
    graph_.network.ports.reserve(size.terminals);

    graph_.description.states.reserve(size.states);
    core::Ledger& ledger = graph_.description.ledger;
    ledger.stores.reserve(size.states);
    ledger.powers.reserve(size.terminals - std::min(size.terminals, size.states));
    ledger.proofs.reserve(size.terminals);
  }

  void declare_names() {
    // Check the arguments of instances first: a wrong unit there would cause follow-on errors inside them.
    const std::size_t faults_before = context_.faults().count();
    check_units_of_constants(context_);
    const auto declare_all = [&](std::vector<Entry> Section::*kind, const auto& declare) {
      for_each_item(context_, top_, kind,
                    [&](const Entry& entry) { context_.faults().attempt(entry.key, [&] { declare(entry); }); });
    };
    declare_all(&Section::elements, [&](const Entry& entry) { declare_element(entry); });
    declare_all(&Section::signals, [&](const Entry& entry) { declare_signal(context_, entry); });
    declare_all(&Section::events, [&](const Entry& entry) {
      declare_name(graph_, context_.scope(), Space::event, entry.key, entry.name);
    });
    if (context_.faults().count() > faults_before) context_.faults().raise();
    for_each_instance(context_, top_,
                      [&](const ComponentUse& use, InstanceId id) { instances_.find_ports(id, *use.component); });
    if (context_.faults().count() > faults_before) context_.faults().raise();
    if (graph_.names.size() > 0 || !graph_.instances.empty()) return;
    context_.faults().raise();
    fail(root_, root_.find("components")
                    ? "this file only defines components; include it in a model, and use them under 'elements'"
                    : "the model has no elements; list them under 'elements'");
  }

  void connect(std::size_t bond_count, bool is_whole) {
    BondConnector connector(context_, instances_, bond_count);
    const std::size_t faults_before = context_.faults().count();
    for_each_item(context_, top_, &Section::bonds,
                  [&](const BondLine& line) { context_.faults().attempt(line.node, [&] { connector.add(line); }); });
    context_.equations().set_owner(none<Owner>);
    assign_wires(context_);
    // After a faulty bond, unconnected terminals are follow-on errors.
    if (is_whole && context_.faults().count() == faults_before) require_connections(context_);
  }

  void define_signals() {
    for (const auto& captured : context_.parser().own_functions().captured_names()) {
      // An included function may be one that this model never calls.
      if (captured.first.file() != root_.file() && !captured.first.file().empty()) continue;
      context_.faults().attempt(captured.first, [&] {
        located(captured.first, [&] { return context_.scope().variable(captured.second, {}); });
      });
    }
    context_.faults().with_key(root_, "simulation", [&](Node node) { read_settings(context_, node); });
    instances_.define_varying_values();

    for_each_owner(context_, top_, &Section::signals,
                   [&](const Entry& entry, Owner owner) { define_signal(context_, entry, owner); });
    for_each_owner(context_, top_, &Section::events,
                   [&](const Entry& entry, Owner owner) { define_event(context_, entry, owner); });
  }

  void build_elements(const Domains& domains) {
    ElementBuilder builder(context_, domains);
    for_each_owner(context_, top_, &Section::elements, [&](const Entry& entry, Owner owner) {
      if (!entry.definition.build) return;
      builder.move_to(owner);
      entry.definition.build(builder);
    });
    source_terms_ = builder.take_source_terms();
    context_.scope().element = none<Owner>;
    context_.equations().set_owner(none<Owner>);
    if (context_.faults().count() > 0) return;
    std::optional<InitialValueSetter> setter;
    for_each_instance_key(context_, top_, "initial",
                          [&](Node map, InstanceId id) { (setter ? *setter : setter.emplace(context_)).set(map, id); });
  }

  void finish_equations() {
    core::ModelDescription& description = graph_.description;
    std::vector<Var> integrated;
    for (const core::State& state : description.states) {
      if (state.is_signal) integrated.push_back(state.value);
    }
    run_unit_checks(context_);
    if (context_.faults().count() == 0)
      description.jumps = core::extract_relations(description.equations, description.discrete.size(), integrated);
    context_.run_deferred();

    description.equations.set_owner(none<Owner>);
    define_total_energy(description);
    context_.faults().with_key(root_, "outputs", [&](Node node) { define_outputs(context_, node); });
    define_conditions(context_, top_, bounds_);
    watch_table_ends(context_, bounds_);
    run_unit_checks(context_);
    context_.faults().raise();
  }

  void run_final_passes(const Domains& domains) {
    core::ModelDescription& description = graph_.description;
    graph_.network.finish(description.equations);
    relax_source_causality(graph_);
    mark_feedback(description, graph_.network, source_terms_);
    find_advection_boundaries(graph_);
    add_thermal_limits(graph_, domains, bounds_);
    watch_pressures(graph_, bounds_);
    switch_flat_laws(context_);
    watch_roots(graph_, bounds_);
    warn_of_ambiguous_suffixes(graph_);
    mark_loop_ratios_structural(context_);
    for (const Var parameter : context_.scope().structural_parameters()) context_.mark_structural(parameter);
    std::sort(description.structural_parameters.begin(), description.structural_parameters.end());
    description.structural_parameters.erase(
        std::unique(description.structural_parameters.begin(), description.structural_parameters.end()),
        description.structural_parameters.end());
    description.structural_parameters.shrink_to_fit();
  }

  FlattenContext context_;
  BondGraph& graph_;
  Node root_;
  const std::map<std::string, Value>& parameters_;
  ComponentTable component_table_;
  Instances instances_;
  BoundList bounds_;
  Section top_;
  std::vector<SourceTerm> source_terms_;
  std::map<Signature, SignatureId> signature_ids_;
};

}  // namespace

BondGraph flatten(std::shared_ptr<const ModelData> model, const std::map<std::string, Value>& parameters) {
  return Flattener(with_includes(std::move(model)), parameters).run();
}

}  // namespace bondsim::graph
