#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "bondsim/finding.hpp"

namespace bondsim::graph {

class Document;

/// A view of one value in a Document, which must outlive it. Aliases and `<<` merges are already resolved, and no
/// map holds a key twice.
class Node {
 public:
  enum class Kind : std::uint8_t { empty, scalar, list, map };
  enum class Index : std::uint32_t {};

  Node(const Document& document, Index index) : document_(&document), index_(index) {}

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool is_empty() const { return kind() == Kind::empty; }
  [[nodiscard]] bool is_scalar() const { return kind() == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind() == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind() == Kind::map; }

  /// A scalar's text; empty for the other kinds.
  [[nodiscard]] std::string_view text() const;

  /// The number of a list's items or a map's entries; 0 for the other kinds.
  [[nodiscard]] std::size_t size() const;
  /// A list's item, or the value of a map's entry, in the order written.
  [[nodiscard]] Node value(std::size_t position) const;
  /// The key of a map's entry: always a scalar.
  [[nodiscard]] Node key(std::size_t position) const;
  /// The value under a key, by linear search; none if this is no map.
  [[nodiscard]] std::optional<Node> find(std::string_view key) const;

  /// Where it was written. For a scalar, `offset` moves the caret that many bytes into its text, where the text
  /// stands on the line as it is. An empty value is located at its key.
  [[nodiscard]] Location locate(std::size_t offset = 0) const;

  /// The file that it was written in; empty if it was built in code.
  [[nodiscard]] const std::filesystem::path& file() const;
  /// Whether that file is one of the standard library.
  [[nodiscard]] bool is_built_in() const;

  /// The same for every alias of a value.
  [[nodiscard]] Index index() const { return index_; }

 private:
  const Document* document_;
  Index index_;
};

}  // namespace bondsim::graph
