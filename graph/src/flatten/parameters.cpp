#include "graph/src/flatten/parameters.hpp"

namespace bondsim::graph {
namespace {

class ParameterReader {
 public:
  explicit ParameterReader(Workshop& shop) : shop_(shop) {}

  void declare(Node key, Node value) {
    const core::Reference name = shop_.expressions.name(key, key.text());
    if (name.parts.size() != 1) fail(key, "a name is letters, digits and '_', so it cannot hold a '.'", Code::syntax);
    require_free_name(key, name.bare(), "a parameter");
    std::string spelt(Workshop::at(key, [&] { return shop_.scope.spell(name.parts[0], 0); }));
    const auto [entry, is_new] = entries_.emplace(std::move(spelt), Entry{{value}});
    if (!is_new)
      fail(key, entry->second.expression.node, "the parameter " + in_quotes(entry->first) + " is given twice");
    order_.push_back(&*entry);
    entry->second.expression = shop_.expressions.read(value, "the parameter " + in_quotes(entry->first));
  }

  void replace(const std::string& name, const Value& value) {
    const auto found = entries_.find(name);
    if (found == entries_.end()) {
      core::NearestSpelling nearest(name);
      for (const auto& [known, entry] : entries_) nearest.consider(known);
      throw Error(Finding{.code = Code::unknown_name,
                          .message = "there is no parameter " + in_quotes(name) + " to set" +
                                     nearest.hint("; only what stands under 'parameters' can be set")});
    }
    Entry& entry = found->second;
    entry.is_replaced = true;
    as_replacement(*found, [&] {
      const double* number = std::get_if<double>(&value.content());
      const std::string* text = std::get_if<std::string>(&value.content());
      if (text == nullptr && (number == nullptr || !std::isfinite(*number))) {
        fail(entry.expression.node, "it must be a finite number or an expression");
      }
      entry.expression = text != nullptr ? shop_.expressions.read_text(entry.expression.node, *text)
                                         : Expression{entry.expression.node, nullptr, *number};
    });
  }

  /// Depth first, with a stack of its own, as a chain of parameters may be long.
  void define_all() {
    for (Named* root : order_) {
      for (stack_.assign(1, root); !stack_.empty();) {
        Named& named = *stack_.back();
        const std::size_t height = stack_.size();
        bool is_done = shop_.outline.parameters.contains(named.first);
        if (!is_done && !shop_.faults.attempt(named.second.expression.node,
                                              [&] { as_replacement(named, [&] { advance(named); }); })) {
          // A stand-in lets the rest of the model be checked.
          shop_.outline.parameters.emplace(named.first, Equations::one);
          stack_.resize(height);
        }
        is_done = shop_.outline.parameters.contains(named.first);
        if (is_done) stack_.pop_back();
      }
    }
  }

 private:
  struct Entry {
    Expression expression;
    bool is_replaced = false;
    bool is_open = false;
  };
  using Named = std::pair<const std::string, Entry>;

  /// A fault in a replacement is not in the file.
  template <typename Work>
  static void as_replacement(const Named& named, const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      if (!named.second.is_replaced) throw;
      const Finding& cause = error.findings().front();
      throw Error(Finding{.code = cause.code,
                          .message = "in the value set for " + in_quotes(named.first) + ": " + cause.message});
    }
  }

  /// Puts the parameters that these names still wait for on the stack.
  void push_needs(const Named& user, const std::vector<core::Reference>& names) {
    const Node node = user.second.expression.node;
    for (const core::Reference& name : names) {
      const std::size_t height = stack_.size();
      for (const core::Formula& index : name.parts[0].indices) push_needs(user, index.references);
      if (stack_.size() > height) continue;
      const std::string spelt(Workshop::at(node, [&] { return shop_.scope.spell(name.parts[0], name.offset); }));
      const auto found = entries_.find(spelt);
      if (found == entries_.end() || name.parts.size() > 1) {
        core::NearestSpelling nearest(spelt);
        for (const auto& [known, entry] : entries_) nearest.consider(known);
        const std::string advice = "; a parameter is a constant, so what changes with time belongs under 'signals'";
        const bool is_variable = spelt == "t" || name.parts.size() > 1;
        fail(node, "there is no parameter " + in_quotes(spelt) + (is_variable ? advice : nearest.hint(advice)),
             is_variable ? Code::invalid_model : Code::unknown_name, name.offset);
      }
      if (shop_.outline.parameters.contains(spelt)) continue;
      if (found->second.is_open) {
        fail(node,
             "the parameter " + in_quotes(user.first) + " depends on itself" +
                 (spelt == user.first ? "" : ", through " + in_quotes(spelt)),
             Code::invalid_model, name.offset);
      }
      stack_.push_back(&*found);
    }
  }

  void advance(Named& named) {
    const Expression& expression = named.second.expression;
    const std::size_t height = stack_.size();
    named.second.is_open = true;
    if (expression.parsed != nullptr) push_needs(named, expression.parsed->references);
    if (stack_.size() > height) return;
    const Var variable = shop_.equations.parameter(shop_.instantiate(expression));
    shop_.outline.parameters.emplace(named.first, variable);
  }

  Workshop& shop_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::vector<Named*> order_;
  std::vector<Named*> stack_;
};

}  // namespace

void define_parameters(Workshop& shop, std::optional<Node> parameters,
                       const std::map<std::string, Value>& replacements) {
  ParameterReader reader(shop);
  if (parameters) require_map(*parameters, "'parameters'");
  for (std::size_t i = 0; parameters && i < parameters->size(); ++i) {
    shop.faults.attempt(parameters->key(i), [&] { reader.declare(parameters->key(i), parameters->value(i)); });
  }
  for (const auto& [name, value] : replacements) reader.replace(name, value);
  reader.define_all();
}

void read_settings(Workshop& shop, Node simulation) {
  constexpr std::array<std::string_view, 9> keys{"start",  "stop",      "points", "rtol", "atol",
                                                 "method", "tolerance", "from",   "step"};
  using core::Settings;
  constexpr std::array<std::pair<std::string_view, Var Settings::*>, 7> numbers{{{"start", &Settings::start},
                                                                                 {"step", &Settings::step},
                                                                                 {"stop", &Settings::stop},
                                                                                 {"points", &Settings::points},
                                                                                 {"rtol", &Settings::rtol},
                                                                                 {"atol", &Settings::atol},
                                                                                 {"tolerance", &Settings::tolerance}}};
  Settings& settings = shop.outline.settings;
  require_map(simulation, "'simulation'");
  for (std::size_t i = 0; i < simulation.size(); ++i) {
    const Node key = simulation.key(i);
    const Node value = simulation.value(i);
    const std::string what = in_quotes(key.text());
    shop.faults.attempt(key, [&] {
      require_known_key(key, keys, "'simulation'");

      if (key.text() == "from") {
        settings.from_steady = choice_of(value, std::array<std::string_view, 2>{"initial", "steady"}, what) == 1;
      }
      try {
        if (key.text() == "method") settings.method = parse_method(text_of(value, what));
      } catch (const Error& error) {
        fail(value, error.findings().front().message);
      }
      for (const auto& [name, member] : numbers) {
        if (name != key.text()) continue;
        settings.*member = shop.instantiate_constant(shop.expressions.read(value, what), what);
        settings.places.emplace(name, value.locate());
      }
    });
  }
}

}  // namespace bondsim::graph
