#include "core/src/program/folding.hpp"

#include "core/src/expression/expression_builder.hpp"
#include "core/src/program/elimination.hpp"
#include "core/src/program/small_inverse.hpp"
#include "core/src/support/traversal.hpp"

namespace bondsim::core {
namespace {

/// Written out, the elimination of a larger block would be longer to compile than its use is likely to repay.
constexpr std::size_t largest_predicted = 32;

const Expression& quotient_law() {
  static const Expression law = make_law(2, [](std::span<const Term> x) { return x[0] / x[1]; });
  return law;
}

/// Gives each variable a form: a weighted sum of nodes.
class Folder {
 public:
  explicit Folder(const SortedEquations& sorted)
      : sorted_(sorted), equations_(sorted.equations), slots_(equations_.size()) {
    add_node({.value = 1});
  }

  Folded run(std::span<const Var> targets) {
    const std::vector<Var> order = needed_by(targets);
    for (const Var target : targets) count_user(target);
    for (const Var variable : order) {
      if (sorted_.block_of(variable) == none<BlockId>) {
        count_users_of(variable);
      } else if (const Block* block = block_led_by(variable)) {
        for (const Var member : block->body) count_users_of(member);
        for (const Var unknown : block->unknowns) count_users_of(unknown);
        for (const Entry& entry : block->jacobian.entries) count_user(entry.value);
      }
    }
    for (const Var variable : order) {
      if (sorted_.block_of(variable) == none<BlockId>) {
        fold_variable(variable);
      } else if (block_led_by(variable) != nullptr) {
        fold_block(sorted_.block_of(variable));
      }
    }
    for (const Var target : targets) result_.targets.push_back(form(target));
    return std::move(result_);
  }

 private:
  struct Slot {
    FormId form = none<FormId>;
    NodeId node = none<NodeId>;
    std::uint8_t users = 0;
  };
  static constexpr NodeId unit{0};

  [[nodiscard]] const Block* block_led_by(Var variable) const {
    const Block& block = sorted_.blocks[sorted_.block_of(variable)];
    return block.unknowns.front() == variable ? &block : nullptr;
  }

  /// A block's first unknown stands for all of it.
  [[nodiscard]] std::vector<Var> needed_by(std::span<const Var> targets) const {
    return post_order(equations_.size(), targets, [&](Var variable) {
      if (sorted_.block_of(variable) == none<BlockId>) return equations_.inputs(variable);
      const Block& block = sorted_.blocks[sorted_.block_of(variable)];
      return block.unknowns.front() == variable ? std::span(block.inputs) : std::span(block.unknowns).first(1);
    });
  }

  void count_user(Var variable) { slots_[variable].users = slots_[variable].users == 0 ? 1 : 2; }
  void count_users_of(Var variable) {
    if (equations_.is_constant(variable)) return;
    for (const Var operand : equations_.operands(variable)) count_user(operand);
  }

  [[nodiscard]] std::optional<double> constant(Var variable) const {
    if (equations_.is_constant(variable)) return equations_.value(variable);
    const std::span<const Weighted> terms = result_.forms[slots_[variable].form];
    if (terms.empty()) return 0.0;
    return terms.size() == 1 && terms[0].node == unit ? std::optional(terms[0].weight) : std::nullopt;
  }

  FormId single(NodeId node, double weight = 1) { return result_.forms.add(std::array{Weighted{node, weight}}); }

  FormId form(Var variable) {
    if (slots_[variable].form == none<FormId>) slots_[variable].form = single(unit, equations_.value(variable));
    return slots_[variable].form;
  }

  NodeId add_node(Node node) {
    if (node.type == Node::Type::row || node.type == Node::Type::law) {
      node.block = block_;
      for (const Weighted& term : result_.forms[node.form]) {
        const Node& operand = result_.nodes[term.node];
        node.level = std::max(node.level, operand.level + 1);
        if (operand.block == block_) node.inner_level = std::max(node.inner_level, operand.inner_level);
      }
      node.inner_level = block_ == none<BlockId> ? 0 : node.inner_level + 1;
      if (block_ != none<BlockId>) node.level = block_level_;
    }
    places_.add(0);
    expansions_.add(none<FormId>);
    return result_.nodes.add(node);
  }

  /// The variable's value in one node.
  NodeId stored(Var variable) {
    NodeId& node = slots_[variable].node;
    if (node != none<NodeId>) return node;
    if (const std::optional<double> value = constant(variable)) {
      node = add_node({.value = *value});
      return node;
    }
    const std::span<const Weighted> terms = result_.forms[form(variable)];
    const bool is_stored = terms.size() == 1 && terms[0].weight == 1;
    node = is_stored ? terms[0].node : add_node({.type = Node::Type::row, .form = form(variable)});
    return node;
  }

  NodeId law_node(const Expression& law, std::span<const Var> arguments) {
    arguments_.clear();
    for (const Var argument : arguments) arguments_.push_back({stored(argument), 1});
    return add_node({.type = Node::Type::law, .form = result_.forms.add(arguments_), .law = &law});
  }

  FormId fold_law(Var variable) {
    const Expression& law = equations_.law(equations_.law_id(variable));
    numbers_.clear();
    for (const Var operand : equations_.operands(variable)) {
      const std::optional<double> value = constant(operand);
      if (!value) return single(law_node(law, equations_.operands(variable)));
      numbers_.push_back(*value);
    }
    return single(unit, law.value(numbers_));
  }

  void add_term(NodeId node, double weight) {
    if (places_[node] == 0) {
      terms_.push_back({node, 0});
      places_[node] = narrow(terms_.size());
    }
    terms_[places_[node] - 1].weight += weight;
  }

  void add_terms(double weight, Var variable) {
    if (weight == 0) return;
    for (const Weighted& term : result_.forms[form(variable)]) add_term(term.node, weight * term.weight);
  }

  FormId fold_sum(std::span<const Var> factors) {
    if (factors.size() == 2 && factors[0] == Equations::one) return form(factors[1]);
    terms_.clear();
    for (std::size_t i = 0; i < factors.size(); i += 2) {
      if (const std::optional<double> coefficient = constant(factors[i])) {
        add_terms(*coefficient, factors[i + 1]);
      } else if (const std::optional<double> factor = constant(factors[i + 1])) {
        add_terms(*factor, factors[i]);
      } else {
        add_term(law_node(product_law(), factors.subspan(i, 2)), 1);
      }
    }
    return close_form();
  }

  FormId close_form() {
    for (const Weighted& term : terms_) places_[term.node] = 0;
    std::erase_if(terms_, [](const Weighted& term) { return term.weight == 0; });
    return result_.forms.add(terms_);
  }

  static bool only_adds(std::span<const Var> factors) {
    for (std::size_t i = 0; i < factors.size(); i += 2) {
      if (factors[i] != Equations::one && factors[i] != Equations::minus_one) return false;
    }
    return true;
  }

  /// A junction's sum with the stored sums of other junctions written out, and whether any term then cancels.
  std::pair<FormId, bool> expanded(FormId sum) {
    const std::span<const Weighted> terms = result_.forms[sum];
    const auto is_leaf = [&](const Weighted& term) { return expansions_[term.node] == none<FormId>; };
    if (std::all_of(terms.begin(), terms.end(), is_leaf)) return {sum, false};
    terms_.clear();
    for (const Weighted& term : terms) {
      if (is_leaf(term)) {
        add_term(term.node, term.weight);
        continue;
      }
      for (const Weighted& inner : result_.forms[expansions_[term.node]])
        add_term(inner.node, term.weight * inner.weight);
    }
    const std::size_t count = terms_.size();
    const FormId result = close_form();
    return {result, terms_.size() < count};
  }

  void fold_sum_variable(Var variable) {
    constexpr std::size_t longest_inlined = 12;
    FormId& result = slots_[variable].form;
    result = fold_sum(equations_.operands(variable));
    // Two potentials share the way to the ground, which may be at megavolts. It drops out of their difference here,
    // so that it does not leave its rounding there.
    const bool is_junction = only_adds(equations_.operands(variable));
    const auto [expansion, cancels] = is_junction ? expanded(result) : std::pair{none<FormId>, false};
    if (cancels) result = expansion;
    // A difference with several users is computed once. That avoids fill-in, and what leaves one storage is then
    // exactly what enters the next, however far apart the coefficients are.
    if (result_.forms[result].size() <= (slots_[variable].users > 1 ? 1 : longest_inlined)) return;
    const NodeId node = stored(variable);
    result = single(node);
    if (is_junction && result_.forms[expansion].size() <= longest_inlined) expansions_[node] = expansion;
  }

  void fold_variable(Var variable) {
    if (equations_.is_constant(variable)) return;
    FormId& result = slots_[variable].form;
    switch (equations_.kind(variable)) {
      case Kind::sum:
        return fold_sum_variable(variable);
      case Kind::law:
        result = fold_law(variable);
        break;
      case Kind::pending:
      case Kind::unknown:
        result = single(unit, not_a_number);
        break;
      default:
        result = single(add_node({.type = Node::Type::given, .variable = variable}));
    }
  }

  [[nodiscard]] std::optional<std::vector<double>> constant_inverse(const Block& block) const {
    if (!block.is_linear || block.jacobian.size != block.unknowns.size()) return std::nullopt;
    std::vector<double> entries;
    for (const Entry& entry : block.jacobian.entries) {
      const std::optional<double> value = constant(entry.value);
      if (!value) return std::nullopt;

      entries.push_back(*value);
    }
    return small_inverse(block.jacobian.size, places_of(block), entries);
  }

  void fold_body(const Block& block) {
    for (const Var variable : block.body) {
      slots_[variable].node = none<NodeId>;
      fold_variable(variable);
    }
  }

  /// A difference is stored before it is multiplied, so that it is 0 where its terms are equal.
  Weighted as_one_term(Var variable) {
    const std::span<const Weighted> terms = result_.forms[form(variable)];
    return terms.empty() ? Weighted{unit, 0} : terms.size() == 1 ? terms[0] : Weighted{stored(variable), 1};
  }

  /// The residuals of a linear block are r(z) = r(0) + A z. This gives −r(0).
  std::vector<Weighted> right_side(const Block& block) {
    for (const Var unknown : block.unknowns) slots_[unknown].form = result_.forms.add(std::span<const Weighted>());
    fold_body(block);
    std::vector<Weighted> result(block.jacobian.size, {unit, 0});
    for (std::size_t i = 0; i < block.unknowns.size(); ++i) {
      result[i] = as_one_term(equations_.operands(block.unknowns[i])[0]);
      result[i].weight = -result[i].weight;
    }
    for (const Var unknown : block.unknowns) slots_[unknown].node = none<NodeId>;
    return result;
  }

  NodeId add_node(Node::Type type, std::initializer_list<Weighted> terms, const Expression* law = nullptr) {
    return add_node({.type = type, .form = result_.forms.add(std::span(terms.begin(), terms.size())), .law = law});
  }

  std::vector<NodeId> prediction(const Block& block) {
    if (!block.is_linear || block.jacobian.size > largest_predicted) return {};
    std::vector<Weighted> entries;
    for (const Entry& entry : block.jacobian.entries) entries.push_back(as_one_term(entry.value));
    const NodeArithmetic arithmetic{unit,
                                    [&](NodeId a, NodeId b) {
                                      return add_node(Node::Type::law, {{a, 1}, {b, 1}}, &product_law());
                                    },
                                    [&](NodeId a, NodeId b) {
                                      return add_node(Node::Type::law, {{a, 1}, {b, 1}}, &quotient_law());
                                    },
                                    [&](Weighted a, Weighted b) {
                                      return add_node(Node::Type::row, {a, b});
                                    }};
    const std::optional<std::vector<Weighted>> x = eliminate(places_of(block), entries, right_side(block), arithmetic);
    if (!x) return {};
    std::vector<NodeId> nodes;
    for (const Weighted value : std::span(*x).first(block.unknowns.size()))
      nodes.push_back(value.weight == 1 ? value.node : add_node(Node::Type::row, {value}));
    return nodes;
  }

  /// No block is left.
  void fold_solution(const Block& block, std::span<const double> inverse) {
    const std::vector<Weighted> residuals = right_side(block);
    std::vector<FormId> solution;
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      terms_.clear();
      for (std::size_t j = 0; j < residuals.size(); ++j)
        add_term(residuals[j].node, inverse[i * residuals.size() + j] * residuals[j].weight);
      solution.push_back(close_form());
    }
    for (std::size_t i = 0; i < solution.size(); ++i) {
      const Var unknown = block.unknowns[i];
      slots_[unknown].form = solution[i];
      if (result_.forms[solution[i]].size() > 1) slots_[unknown].form = single(stored(unknown));
    }
    fold_body(block);
  }

  void fold_block(BlockId id) {
    const Block& block = sorted_.blocks[id];
    if (const std::optional<std::vector<double>> inverse = constant_inverse(block))
      return fold_solution(block, *inverse);
    FoldedBlock folded{.id = id, .level = 1};
    // Stored beforehand, an input is not summed again in each iteration.
    for (const Var input : block.inputs) {
      if (constant(input)) continue;
      const NodeId node = stored(input);
      folded.level = std::max(folded.level, result_.nodes[node].level + 1);
      if (result_.forms[form(input)].size() > 1) slots_[input].form = single(node);
    }
    folded.prediction = prediction(block);
    for (const NodeId node : folded.prediction) folded.level = std::max(folded.level, result_.nodes[node].level + 1);
    block_ = id;
    block_level_ = folded.level;
    for (const Var unknown : block.unknowns) {
      folded.unknowns.push_back(
          add_node({.type = Node::Type::unknown, .variable = unknown, .block = id, .level = block_level_}));
      slots_[unknown].form = single(folded.unknowns.back());
    }
    fold_body(block);
    for (const Var unknown : block.unknowns) folded.residuals.push_back(form(equations_.operands(unknown)[0]));
    for (const Entry& entry : block.jacobian.entries) folded.entries.push_back(stored(entry.value));
    block_ = none<BlockId>;
    result_.blocks.push_back(std::move(folded));
  }

  const SortedEquations& sorted_;
  const Equations& equations_;
  IndexedVector<Var, Slot> slots_;
  Folded result_;
  BlockId block_ = none<BlockId>;
  std::uint32_t block_level_ = 0;
  std::vector<Weighted> terms_;
  IndexedVector<NodeId, std::uint32_t> places_;  ///< One more than a node's place in terms_.
  IndexedVector<NodeId, FormId> expansions_;
  std::vector<Weighted> arguments_;
  std::vector<double> numbers_;
};

}  // namespace

std::vector<Lu::Place> places_of(const Block& block) {
  std::vector<Lu::Place> places;
  places.reserve(block.jacobian.entries.size());
  for (const Entry& entry : block.jacobian.entries) places.push_back({entry.row, entry.column});
  return places;
}

Folded fold(const SortedEquations& sorted, std::span<const Var> targets) { return Folder(sorted).run(targets); }

}  // namespace bondsim::core
