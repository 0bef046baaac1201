#pragma once

#include <concepts>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "bondsim/function.hpp"
#include "bondsim/system.hpp"

namespace bondsim {

namespace graph {
struct ModelData;
}

/// What may stand after a key in a model file: a number, true or false, an expression, a list, or a map.
class Value {
 public:
  using List = std::vector<Value>;
  using Map = std::vector<std::pair<std::string, Value>>;
  using Content = std::variant<double, bool, std::string, List, Map>;

  // NOLINTBEGIN(google-explicit-constructor): values are written in place, as in YAML.
  template <typename Number>
  requires std::integral<Number> || std::floating_point<Number> Value(Number number)
      : content_(static_cast<double>(number)) {}
  Value(bool flag) : content_(flag) {}
  Value(const char* text) : content_(std::string(text)) {}
  Value(std::string text) : content_(std::move(text)) {}
  Value(List items) : content_(std::move(items)) {}
  Value(Map entries) : content_(std::move(entries)) {}
  // NOLINTEND(google-explicit-constructor)

  /// What it was made from; any number has become a double.
  [[nodiscard]] const Content& content() const { return content_; }

 private:
  Content content_;
};

/// A model as written, loaded from YAML or built in code with the same keys (docs/model-format.md).
/// Its meaning is checked by compile(). Copies are independent.
class Model {
 public:
  /// An empty model.
  Model();

  /// Adds a parameter: a number, or an expression of other parameters.
  Model& parameter(std::string_view name, const Value& value);
  /// Adds an element or a junction: element("spring", "C", {{"stiffness", 4}}), element("motion", "1").
  Model& element(std::string_view name, std::string_view type, const Value::Map& keys = {});
  /// Adds one bond. Power counts as positive from `from` to `to`.
  Model& bond(std::string_view from, std::string_view to);
  /// Adds a signal: an expression, or a map such as Value::Map{{"input", 0}}.
  Model& signal(std::string_view name, const Value& definition);
  /// Adds an output column.
  Model& output(std::string_view name, std::string_view expression);
  /// Adds to any top-level key: add("simulation", Value::Map{{"stop", 5}}). A map or a list extends what is there.
  Model& add(std::string_view key, const Value& value);
  /// Lets laws call `function` by `name`. It hides a built-in function of that name.
  Model& function(std::string_view name, UserFunction function);

  // The library's own way in; a program has no use for these two.
  explicit Model(std::shared_ptr<graph::ModelData> data);
  [[nodiscard]] std::shared_ptr<const graph::ModelData> data() const { return data_; }

 private:
  graph::ModelData& edit();

  std::shared_ptr<graph::ModelData> data_;
};

/// Reads a YAML model file, or a SPICE netlist (docs/spice.md). Throws Error if it cannot be read or parsed.
Model load_model(const std::filesystem::path& file);

/// Reads YAML text. `file` is its name in findings, and the paths that it holds are relative to it.
Model parse_model(std::string_view yaml, const std::filesystem::path& file = "<text>");

/// Validates a model, assigns causality, derives its equations and solves for its initial state.
/// `parameters` replaces values of the model's parameters, as `--set` does. Throws Error with every fault found.
System compile(const Model& model, const std::map<std::string, Value>& parameters = {});

}  // namespace bondsim
