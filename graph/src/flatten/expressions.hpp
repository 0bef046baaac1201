#pragma once

#include <unordered_map>

#include "core/src/expression/parser.hpp"
#include "graph/src/flatten/faults.hpp"
#include "graph/src/model/model_data.hpp"

namespace bondsim::graph {

/// A parsed text. Its law takes the references, then the numbers: laws that differ only in their numbers are one
/// template, and are evaluated together.
struct Parsed {
  std::vector<core::Reference> references;
  std::vector<double> numbers;
  Equations::Template pattern;
};

/// A value of the model, ready to be instantiated any number of times.
struct Expression {
  Node node;
  const Parsed* parsed = nullptr;  ///< Null for a plain number.
  double number = 0;
};

/// Parses the model's expressions and names, each text once, with the model's functions.
class Expressions {
 public:
  Expressions(const ModelData& model, Equations& equations);

  /// Reads the key `functions`.
  void define_functions(Node functions, Faults& faults);

  /// These throw Error, located at the node.
  Expression read(Node node, std::string_view what);
  /// The same for text that takes the place of the node's.
  Expression read_text(Node node, std::string_view text);
  /// These take text that stands `offset` bytes into the node's.
  core::Formula formula(Node node, std::string_view text, std::size_t offset) const;
  core::Reference name(Node node, std::string_view text, std::size_t offset = 0) const;

  /// The names that the model's functions read besides their arguments, and where.
  [[nodiscard]] std::vector<std::pair<Node, core::Reference>> captured_names() const;

 private:
  struct Definition {
    Node body;
    std::vector<std::string> arguments;
    bool is_open = false;
  };

  const core::Callable* find_function(std::string_view name);
  core::Callable compile_function(Definition& definition);

  Equations& equations_;
  core::FunctionScope scope_;
  std::map<std::string, Definition, std::less<>> definitions_;
  std::map<std::string, core::Callable, std::less<>> functions_;
  std::size_t depth_ = 0;
  std::unordered_map<std::string, Parsed> parsed_;
};

/// Fails unless the text may name a parameter, a signal, an index or an argument.
void require_free_name(Node where, std::string_view name, std::string_view what);

}  // namespace bondsim::graph
