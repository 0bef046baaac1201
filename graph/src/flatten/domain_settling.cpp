#include "graph/src/flatten/domain_settling.hpp"

#include "graph/src/flatten/copies.hpp"
#include "graph/src/flatten/instance_keys.hpp"
#include "graph/src/units/inference.hpp"

namespace bondsim::graph {
namespace {

using RequirementsByEntry = std::unordered_map<const Entry*, std::vector<Requirement>>;

void claim_domains(Workshop& shop, const Section& top, Domains& domains, bool defaults) {
  std::size_t next = 0;
  for_each_item(shop, top, &Section::elements, [&](const Entry& entry) {
    const Owner owner = id_at<Owner>(next++);
    for (const DomainClaim& claim : entry.recipe.domains) {
      if (claim.is_default == defaults) shop.faults.attempt(claim.where, [&] { domains.claim(owner, claim); });
    }
  });
}

DomainInference infer_domains(Workshop& shop, const Section& top, Domains& domains, RequirementsByEntry& known) {
  domains.publish();
  DomainInference inference(shop, domains);
  for_each_owner(shop, top, &Section::elements, [&](const Entry& entry, Owner owner) {
    if (!entry.recipe.build) return;
    const auto [requirements, is_new] = known.try_emplace(&entry);
    if (is_new) requirements->second = read_requirements(shop, shop.graph.shapes[entry.shape], entry.value);
    shop.scope.element = owner;
    for (const Requirement& requirement : requirements->second) inference.apply(owner, requirement);
  });
  shop.scope.element = none<Owner>;
  return inference;
}

}  // namespace

void settle_domains(Workshop& shop, const Section& top, const Instances& instances, Domains& domains) {
  RequirementsByEntry requirements;
  claim_domains(shop, top, domains, false);
  for_each_instance_key(shop, top, "domain", [&](Node value, InstanceId id) {
    claim_port_domains(shop, domains, value, instances.ports(id));
  });
  if (shop.graph.units.has_any) infer_domains(shop, top, domains, requirements).follow_hints();
  claim_domains(shop, top, domains, true);
  // Again, for the laws that read variables whose units were not known before.
  if (shop.graph.units.has_any) infer_domains(shop, top, domains, requirements).warn_of_doubts();
  domains.publish();
  domains.finish(shop.faults);
}

}  // namespace bondsim::graph
