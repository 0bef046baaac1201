#include "graph/src/model/document_editor.hpp"

#include <cmath>
#include <unordered_set>
#include <vector>

#include "core/src/diagnostics/wording.hpp"
#include "core/src/support/text.hpp"
#include "graph/src/document/map_entries.hpp"

namespace bondsim::graph {
namespace {

/// Writes a Value into a Document, as the YAML reader would have.
class ValueWriter {
 public:
  /// `key` is the one that the value stands under, inside `depth` lists and maps.
  ValueWriter(Document& document, std::string_view key, std::size_t depth)
      : document_(&document), key_(key), depth_(depth) {}

  [[nodiscard]] Node::Index write(const Value& value) const { return std::visit(*this, value.content()); }

  Node::Index operator()(bool flag) const { return document_->add_scalar(flag ? "true" : "false"); }
  Node::Index operator()(const std::string& text) const { return document_->add_scalar(text); }

  Node::Index operator()(double number) const {
    if (!std::isfinite(number)) {
      throw Error(
          Finding{.message = core::in_quotes(key_) + " is " + core::number_text(number) + "; it must be finite"});
    }
    return document_->add_scalar(core::exact_text(number));
  }

  Node::Index operator()(const Value::List& items) const {
    check_depth();
    std::vector<Node::Index> children;
    children.reserve(items.size());
    for (const Value& item : items) children.push_back(inner(key_).write(item));
    return document_->add_collection(Node::Kind::list, children);
  }

  Node::Index operator()(const Value::Map& entries) const {
    check_depth();
    std::unordered_set<std::string_view> keys;
    std::vector<Node::Index> children;
    for (const auto& [key, value] : entries) {
      if (!keys.insert(key).second) throw Error(repeated_key(key_, key, {}, {}));
      children.insert(children.end(), {document_->add_scalar(key), inner(key).write(value)});
    }
    return document_->add_collection(Node::Kind::map, children);
  }

 private:
  [[nodiscard]] ValueWriter inner(std::string_view key) const { return {*document_, key, depth_ + 1}; }

  void check_depth() const {
    if (depth_ < Document::deepest_nesting) return;
    throw Error(Finding{
        .code = Code::limit,
        .message = "lists and maps are nested more than " + std::to_string(Document::deepest_nesting) + " deep"});
  }

  Document* document_;
  std::string_view key_;
  std::size_t depth_;
};

/// The number of the map's entry with that key, or its size if there is none.
std::size_t entry_of(Node map, std::string_view key) {
  std::size_t entry = 0;
  while (entry < map.size() && map.key(entry).text() != key) ++entry;
  return entry;
}

void check_extensible(std::string_view key, Node present, Node added) {
  if (present.is_scalar()) throw Error(repeated_key({}, key, {}, present.locate()));
  if (present.kind() == added.kind()) return;
  const std::string kind = present.is_map() ? "map" : "list";
  throw Error(Finding{.message = core::in_quotes(key) + " holds a " + kind + ", which only a " + kind + " can extend",
                      .location = present.locate()});
}

}  // namespace

void DocumentEditor::add(Document& document, std::string_view key, const Value& value) {
  const Node added(document, ValueWriter(document, key, 1).write(value));
  if (document.root().is_empty()) document.set_root(document.add_collection(Node::Kind::map, {}));
  const Node root = document.root();
  const std::size_t entry = entry_of(root, key);
  if (entry == root.size()) return document.append(root.index(), std::array{document.add_scalar(key), added.index()});
  if (root.value(entry).is_empty()) return document.set_value(root.index(), entry, added.index());

  check_extensible(key, root.value(entry), added);
  Section& section = own_section(document, entry);
  std::vector<Node::Index> children;
  for (std::size_t i = 0; i < added.size(); ++i) {
    if (added.is_map()) {
      const std::string name(added.key(i).text());
      if (const auto first = section.keys.find(name); first != section.keys.end()) {
        throw Error(repeated_key(key, name, {}, Node(document, first->second).locate()));
      }
      children.push_back(added.key(i).index());
    }
    children.push_back(added.value(i).index());
  }
  document.append(section.collection, children);
  if (!added.is_map()) return;
  for (std::size_t i = 0; i < added.size(); ++i) section.keys.emplace(added.key(i).text(), added.key(i).index());
}

DocumentEditor::Section& DocumentEditor::own_section(Document& document, std::size_t entry) {
  const Node root = document.root();
  if (const auto owned = sections_.find(root.key(entry).text()); owned != sections_.end()) return owned->second;

  const Node copy(document, document.copy(root.value(entry).index()));
  document.set_value(root.index(), entry, copy.index());
  Section section{.collection = copy.index()};
  if (copy.is_map()) {
    for (std::size_t i = 0; i < copy.size(); ++i) section.keys.emplace(copy.key(i).text(), copy.key(i).index());
  }
  return sections_.emplace(root.key(entry).text(), std::move(section)).first->second;
}

}  // namespace bondsim::graph
