#pragma once

#include "graph/src/flatten/workshop.hpp"

namespace bondsim::graph {

/// A domain that an element's description gives, and where.
struct DomainClaim {
  Domain domain;
  Node where;
  std::optional<std::size_t> terminal{};  ///< None for all its bonds.
  bool is_default = false;                ///< It holds only if nothing else gives one.
};

/// Reads the key `domain`: one name for all bonds, or a map from ports to names.
std::vector<DomainClaim> read_domain(Node value, const Shape& shape);

std::string_view to_string(Domain domain);

/// The regions that junctions join, and the domain of each.
class Domains {
 public:
  Domains(Workshop& shop, const std::function<std::span<const DomainClaim>(ShapeId)>& claims_of);

  [[nodiscard]] Domain of(BondId bond) const { return domains_[regions_[bond]]; }
  [[nodiscard]] core::IslandId region(BondId bond) const { return regions_[bond]; }

  /// For the bond of a resistive element in `thermal`: the share of its flow that enters the system, from
  /// temperature 0. It is 0 where the element only passes heat on.
  [[nodiscard]] double ambient_share(Owner element) const;

 private:
  /// The bonds of a 1-junction, by what is at their other ends.
  struct Tally {
    std::uint32_t in = 0;
    std::uint32_t out = 0;
    std::uint32_t resistive = 0;
  };

  void spread(Owner owner, const DomainClaim& claim, Table<core::IslandId, Owner>& claimants);
  void tally_thermal_junction(Owner junction);

  const BondGraph& graph_;
  Table<BondId, core::IslandId> regions_;
  Table<core::IslandId, Domain> domains_;
  Table<Owner, Tally> tallies_;  ///< Of the thermal 1-junctions.
};

}  // namespace bondsim::graph
