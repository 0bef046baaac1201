#pragma once

#include <string>
#include <string_view>

#include "graph/src/network/vocabulary.hpp"

namespace bondsim::graph {

/// The names of elements, signals and events, which do not clash across those three. It takes a few bytes a name
/// beyond its text, as there may be millions.
class NameTable {
 public:
  enum class Space : char { element, signal, event };

  /// The next Owner; or, if the name is taken, its present one and false.
  std::pair<Owner, bool> add(Space space, std::string_view name);
  /// None if there is no such name.
  [[nodiscard]] Owner find(Space space, std::string_view name) const;

  [[nodiscard]] std::string_view name(Owner owner) const;
  [[nodiscard]] Space space(Owner owner) const { return spaces_[owner]; }
  [[nodiscard]] std::size_t size() const { return spaces_.size(); }
  void reserve(std::size_t count);

  /// Offers every name of that space.
  void suggest(Space space, core::NearestSpelling& nearest) const;

 private:
  [[nodiscard]] std::size_t bucket(Space space, std::string_view name) const;

  std::string text_;
  std::vector<std::size_t> starts_{0};
  Table<Owner, Space> spaces_;
  std::vector<Owner> buckets_{none<Owner>};  ///< Open addressing; the size is a power of 2.
};

}  // namespace bondsim::graph
