#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bondsim/finding.hpp"

namespace bondsim::graph {

/// A line and a byte within it, both counted from 1; 0 means unknown.
struct Position {
  int line = 0;
  int column = 0;
};

/// The text of an input, kept to show where a value was written.
class Source {
 public:
  static constexpr std::size_t largest_mebibytes = 64;
  static constexpr std::size_t largest_size = largest_mebibytes << 20U;

  /// These three throw Error if the input is too large or cannot be read.
  Source(std::string text, std::filesystem::path path);
  static Source read(const std::filesystem::path& path);
  static Source read(std::FILE* stream, const std::filesystem::path& name);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string_view text() const { return text_; }

  /// A line without its break; empty if there is none of that number.
  [[nodiscard]] std::string_view line(int number) const;
  /// The line from that position on.
  [[nodiscard]] std::string_view rest_of_line(Position position) const;
  [[nodiscard]] Location locate(Position position) const;

  /// For generated text: `origin` gives the place that a line was made from, which locate() then reports.
  void set_origin(std::function<Location(int line)> origin) { origin_ = std::move(origin); }

 private:
  std::filesystem::path path_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
  std::function<Location(int line)> origin_;
};

}  // namespace bondsim::graph
