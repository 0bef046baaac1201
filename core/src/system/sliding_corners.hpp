#pragma once

#include "core/src/system/sliding_mode.hpp"

namespace bondsim::core {

/// The surfaces of which a corner has side 1, as bits.
using SideBits = std::uint32_t;

/// Copies the equations of each corner of a sliding mode into one set, sharing what is the same, and combines their
/// values.
class SlidingCorners {
 public:
  struct Corner {
    SideBits bits;
    ModeKey key;
    std::shared_ptr<const CompiledMode> mode{};
    std::map<Var, double> values{};  ///< Of the relations that differ between the corners.
    IndexedVector<Var, Var> copies{};
  };
  using Terms = std::map<Var, double>;

  /// It writes to `mode`, and notes in `unknowns` where those came from.
  SlidingCorners(const SystemData& system, const ModeKey& key, Mode& mode, std::vector<Sliding::Copy>& unknowns);

  std::vector<Corner>& all() { return corners_; }
  /// Of side 1 of each surface. The caller declares and defines them.
  std::vector<Var>& weights() { return weights_; }
  [[nodiscard]] const Mode& first() const { return corners_[0].mode->mode(); }

  /// False if it has no equations, or other states than the first.
  bool add_corner(SideBits bits);
  void define_coordinates();
  /// Each of the variables in `replaced` gets the value that is given for it, in place of a copy.
  void copy_equations(Corner& corner, std::size_t index, const std::map<Var, Var>& replaced);
  /// All but constants must come after their inputs.
  Var copy(Corner& corner, Var variable);
  /// The copy in each corner.
  std::vector<Var> copies(const std::function<Var(const Mode&)>& variable);
  std::vector<Var> copies(Var described);
  std::vector<Var> rates(std::size_t coordinate);
  Var total(const Terms& terms);
  /// What a corner has beyond the sum of what its surfaces add one by one.
  [[nodiscard]] Terms interaction(std::span<const Var> values, std::size_t corner) const;
  /// v₀ + Σ λⱼ (vⱼ − v₀). Given the corners of two surfaces, those count as alternating independently.
  Var combination(std::span<const Var> values);
  /// The corners that give the motion. Two surfaces may interact; the effects of more must add up.
  [[nodiscard]] std::size_t moving_corners() const;
  /// What the other of two surfaces adds to the effect of the surface `j`. Its weight has no value while the search
  /// still tries a set of surfaces that does not attract.
  Var cross_effect(std::span<const Var> values, std::size_t j);
  /// The slope of the combination in the weight of the surface `j`.
  Var effect(std::span<const Var> values, std::size_t j);
  /// None if there is no such derivative.
  std::optional<Var> rate_along(Corner& corner, Var variable);
  /// The rate of each of these values along the motion of its corner.
  std::optional<std::vector<Var>> rates_along(std::span<const Var> values);

 private:
  [[nodiscard]] bool is_described(Var variable) const;
  Var number(double value);
  Var new_copy(Corner& corner, Var variable);

  const SystemData& system_;
  const ModelDescription& description_;
  const std::vector<Relation>& relations_;
  const ModeKey& key_;
  Mode& mode_;
  Equations& equations_;
  std::vector<Sliding::Copy>& unknowns_;
  std::vector<Corner> corners_;
  std::vector<Var> weights_;
  std::map<std::uint64_t, Var> literals_;
  std::map<const Expression*, ExpressionId> laws_;
  std::map<std::tuple<Kind, std::size_t, std::vector<Var>>, Var> known_;
};

}  // namespace bondsim::core
