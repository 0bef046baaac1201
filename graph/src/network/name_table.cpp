#include "graph/src/network/name_table.hpp"

#include <bit>

namespace bondsim::graph {

std::string_view NameTable::name(Owner owner) const {
  const std::size_t start = starts_[position(owner)];
  return std::string_view(text_).substr(start, starts_[position(owner) + 1] - start);
}

std::size_t NameTable::bucket(Space space, std::string_view name) const {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t at = std::hash<std::string_view>{}(name)&mask;
  while (buckets_[at] != none<Owner> && (this->name(buckets_[at]) != name || spaces_[buckets_[at]] != space)) {
    at = (at + 1) & mask;
  }
  return at;
}

void NameTable::reserve(std::size_t count) {
  if (2 * count < buckets_.size()) return;
  buckets_.assign(std::bit_ceil(2 * count + 1), none<Owner>);
  for (const Owner owner : spaces_.ids()) buckets_[bucket(spaces_[owner], name(owner))] = owner;
}

std::pair<Owner, bool> NameTable::add(Space space, std::string_view name) {
  reserve(size() + 1);
  Owner& owner = buckets_[bucket(space, name)];
  if (owner != none<Owner>) return {owner, false};
  text_ += name;
  starts_.push_back(text_.size());
  owner = spaces_.add(space);
  return {owner, true};
}

Owner NameTable::find(Space space, std::string_view name) const { return buckets_[bucket(space, name)]; }

void NameTable::suggest(Space space, core::NearestSpelling& nearest) const {
  for (const Owner owner : spaces_.ids()) {
    if (spaces_[owner] == space) nearest.consider(name(owner));
  }
}

}  // namespace bondsim::graph
