// The elements that only pass power on.
#include "graph/src/elements/types.hpp"

namespace bondsim::graph {
namespace {

Builder read_junction(Description& description, Shape::Class kind, Side summed) {
  description.allow({});
  description.shape.kind = kind;
  return [summed](Site& site) {
    for (const BondId id : site.shop.graph.bonds_at[site.owner()]) {
      const Bond& bond = site.shop.graph.bonds[id];
      site.terms().push_back({bond.to == site.owner() ? Equations::one : Equations::minus_one, bond.wire(summed)});
    }
    site.finish_row();
  };
}

/// in.e = ratio · out.`scaled`, and the other side of out = ratio · in.f.
Builder read_two_port(Description& description, Side scaled) {
  description.allow({"ratio"});
  description.make_two_port();
  return [ratio = description.expression("ratio"), scaled](Site& site) {
    site.refuse_thermal();
    const Var value = site(ratio);
    site.add_row({{Equations::minus_one, site.wire(0, Side::effort)}, {value, site.wire(1, scaled)}});
    site.add_row({{Equations::minus_one, site.wire(1, opposite(scaled))}, {value, site.wire(0, Side::flow)}});
    site.publish_power(site.power(0));
  };
}

}  // namespace

Builder read_zero_junction(Description& description) {
  return read_junction(description, Shape::Class::zero_junction, Side::flow);
}
Builder read_one_junction(Description& description) {
  return read_junction(description, Shape::Class::one_junction, Side::effort);
}
Builder read_transformer(Description& description) { return read_two_port(description, Side::effort); }
Builder read_gyrator(Description& description) { return read_two_port(description, Side::flow); }

}  // namespace bondsim::graph
