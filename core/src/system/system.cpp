#include "core/src/diagnostics/wording.hpp"
#include "core/src/system/system_data.hpp"

namespace bondsim {
namespace {

constexpr std::array<std::string_view, 7> method_names{"auto",   "bdf",  "adams", "ida", "discrete-gradient",
                                                       "dop853", "radau"};

}  // namespace

std::string_view to_string(Method method) { return method_names.at(core::position(method)); }

Method parse_method(std::string_view name) {
  const std::string typed = core::lower_case(name);
  const auto* found = std::find(method_names.begin(), method_names.end(), typed);
  if (found != method_names.end()) return static_cast<Method>(found - method_names.begin());

  throw Error(Finding{.message = "the method " + core::in_quotes(name) +
                                 " is unknown; choose auto, dop853, radau, adams, bdf, ida or discrete-gradient"});
}

System::System(std::shared_ptr<const core::SystemData> data) : data_(std::move(data)) {}

const std::string& System::name() const { return data_->description().name; }

Variable System::variable(std::string_view name) const { return data_->structure().variable(name); }

std::string System::unit(Variable variable) const { return data_->structure().unit(variable); }

System System::with_boundary(std::string_view instance) const {
  return data_->structure().recompile_within(instance, data_->named_values());
}

Input System::input(std::string_view name) const {
  const auto& inputs = data_->description().inputs;
  if (const auto found = inputs.find(name); found != inputs.end()) return found->second;
  core::NearestSpelling nearest(name);
  for (const auto& [known, input] : inputs) nearest.consider(known);
  throw Error(Finding{.code = Code::unknown_name,
                      .message = "there is no input signal " + core::in_quotes(name) +
                                 nearest.hint("; declare it under 'signals', as {input: 0}")});
}

std::vector<Output> System::outputs() const {
  const core::ModelDescription& description = data_->description();
  if (!description.outputs.empty()) return description.outputs;
  std::vector<Output> all;
  for (const core::StateId state : description.states.ids()) {
    all.push_back({data_->structure().name(state), description.states[state].value});
  }
  const bool is_taken = std::any_of(all.begin(), all.end(), [](const Output& other) { return other.name == "energy"; });
  all.push_back({is_taken ? "total energy" : "energy", description.ledger.total_energy});
  return all;
}

double System::parameter(std::string_view name) const { return data_->constant(data_->parameter(name)); }

System System::with_parameters(const std::map<std::string, double>& values) const {
  return data_->with_parameters(values);
}

bool System::shares_structure_with(const System& other) const {
  return &data_->structure() == &other.data_->structure();
}

Causality System::causality() const {
  const core::Structure& structure = data_->structure();
  const auto mode = data_->mode(data_->start().key);
  Causality result;
  result.order = mode->mode().order;
  std::vector<core::Owner> dependents;
  for (const core::StateId state : mode->mode().dependents)
    dependents.push_back(data_->description().states[state].owner);
  std::sort(dependents.begin(), dependents.end());
  dependents.erase(std::unique(dependents.begin(), dependents.end()), dependents.end());
  for (const core::Owner owner : dependents) result.derivative.push_back(structure.name(owner));
  result.is_dae = !dependents.empty() || !mode->sorted().blocks.empty();

  // A law that is merely inverted is no loop, and nor is the constraint between storages.
  std::vector<std::vector<core::Owner>> loops;
  const auto is_dependent = [&](core::Owner owner) {
    return std::binary_search(dependents.begin(), dependents.end(), owner);
  };
  for (const core::BlockId block : mode->sorted().blocks.ids()) {
    std::vector<core::Owner> owners = core::owners_of(structure, *mode, block);
    if (owners.size() > 1 && std::none_of(owners.begin(), owners.end(), is_dependent))
      loops.push_back(std::move(owners));
  }
  std::sort(loops.begin(), loops.end());
  loops.erase(std::unique(loops.begin(), loops.end()), loops.end());
  for (const std::vector<core::Owner>& loop : loops) {
    result.loops.emplace_back();
    for (const core::Owner owner : loop) result.loops.back().push_back(structure.name(owner));
  }
  return result;
}

std::vector<BondCausality> System::bonds() const { return data_->structure().bonds(data_->start().key); }

std::vector<Finding> System::warnings() const {
  std::vector<Finding> found = data_->start_warnings();
  const std::vector<Finding>& of_laws = data_->description().findings;
  std::copy_if(of_laws.begin(), of_laws.end(), std::back_inserter(found), [](const Finding& finding) {
    return finding.code == Code::absolute_zero || finding.code == Code::ignored || finding.code == Code::unit_mismatch;
  });
  return found;
}

}  // namespace bondsim
