#include "bondsim/model.hpp"

#include "core/src/diagnostics/wording.hpp"
#include "graph/src/model/model_data.hpp"

namespace bondsim {
namespace {

Value entry(std::string_view name, Value value) {
  Value::Map map;
  map.emplace_back(name, std::move(value));
  return map;
}

}  // namespace

Model::Model() : data_(std::make_shared<graph::ModelData>()) {}

Model::Model(std::shared_ptr<graph::ModelData> data) : data_(std::move(data)) {}

Model& Model::parameter(std::string_view name, const Value& value) { return add("parameters", entry(name, value)); }

Model& Model::element(std::string_view name, std::string_view type, const Value::Map& keys) {
  Value::Map definition;
  definition.reserve(keys.size() + 1);
  definition.emplace_back("type", std::string(type));
  definition.insert(definition.end(), keys.begin(), keys.end());
  return add("elements", entry(name, std::move(definition)));
}

Model& Model::bond(std::string_view from, std::string_view to) {
  return add("bonds", Value::List(1, std::string(from).append(" -> ").append(to)));
}

Model& Model::signal(std::string_view name, const Value& definition) { return add("signals", entry(name, definition)); }

Model& Model::output(std::string_view name, std::string_view expression) {
  return add("outputs", entry(name, std::string(expression)));
}

Model& Model::add(std::string_view key, const Value& value) {
  graph::ModelData& data = edit();
  data.editor.add(data.document, key, value);
  return *this;
}

Model& Model::function(std::string_view name, UserFunction function) {
  if (!function.value) throw Error(Finding{.message = "the function " + core::in_quotes(name) + " has no 'value'"});
  if (!edit().functions.emplace(name, std::move(function)).second) {
    throw Error(Finding{.message = "the function " + core::in_quotes(name) + " is given twice; keep one"});
  }
  return *this;
}

/// Copies of the model, and the systems compiled from it, share its data until it changes.
graph::ModelData& Model::edit() {
  if (!data_) data_ = std::make_shared<graph::ModelData>();
  if (data_.use_count() > 1) data_ = std::make_shared<graph::ModelData>(*data_);
  return *data_;
}

}  // namespace bondsim
