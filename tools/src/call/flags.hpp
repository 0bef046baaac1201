#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/src/call/argument_values.hpp"

namespace bondsim::cli {

/// The options and arguments of one command. Their callbacks run while the command line is parsed.
class Flags {
 public:
  using Text = const std::string&;

  struct Flag {
    std::string name;        ///< "--stop", "-o,--output", or "MODEL" for an argument.
    std::string value_name;  ///< Empty if it takes no value. In [ ], for an argument that may be left out.
    std::string help;
    std::function<void(Text)> take;
  };

  /// Calls `take` for each use, in order.
  void each(Text name, Text value_name, Text help, std::function<void(Text)> take) {
    list_.push_back({name, value_name, help, std::move(take)});
  }

  /// Keeps the last value, as it is.
  template <typename Field>
  void text(Text name, Text value_name, Text help, Field& field) {
    each(name, value_name, help, [&field](Text value) { field = value; });
  }

  /// Keeps read(name, value) for the last value.
  template <typename Field, typename Reader>
  void setting(Text name, Text value_name, Text help, Field& field, Reader read) {
    each(name, value_name, help, [name, &field, read](Text value) { field = read(name, value); });
  }

  /// Keeps the last value, a whole number.
  template <typename Field>
  void count(Text name, Text help, Field& field, Bounds bounds) {
    setting(name, "COUNT", help, field,
            [bounds](Text option, Text value) { return read_whole_number(option, value, bounds); });
  }

  /// Gathers the names of all uses, which have commas between them.
  void names(Text name, Text value_name, Text help, std::vector<std::string>& field) {
    each(name, value_name, help, [name, &field](Text value) {
      for (Text one : read_names(name, value)) field.push_back(one);
    });
  }

  void toggle(Text name, Text help, bool& field) {
    each(name, "", help, [&field](Text /*unused*/) { field = true; });
  }

  [[nodiscard]] const std::vector<Flag>& list() const { return list_; }

 private:
  std::vector<Flag> list_;
};

}  // namespace bondsim::cli
