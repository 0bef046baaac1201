#include "graph/src/document/map_entries.hpp"

#include <optional>
#include <unordered_map>
#include <utility>

#include "core/src/diagnostics/wording.hpp"

namespace bondsim::graph {
namespace {

constexpr std::string_view merge_key = "<<";

using KeyTable = std::unordered_map<std::string_view, Node>;

/// Appends the entries of `map` whose keys are not yet taken.
void merge(Node map, KeyTable& keys, std::vector<Node::Index>& entries, const std::function<void(Finding)>& report) {
  if (!map.is_map()) {
    report({.code = Code::syntax,
            .message = "'<<' merges a map or a list of maps, such as '<<: *defaults'",
            .location = map.locate()});
    return;
  }
  for (std::size_t entry = 0; entry < map.size(); ++entry) {
    const Node key = map.key(entry);
    if (keys.emplace(key.text(), key).second) entries.insert(entries.end(), {key.index(), map.value(entry).index()});
  }
}

/// Whether it is a small map with nothing to resolve or report, as nearly all are.
bool is_plain_map(const Document& document, std::span<const Node::Index> written) {
  constexpr std::size_t most_compared = 16;
  if (written.size() > most_compared || written.size() % 2 != 0) return false;
  for (std::size_t i = 0; i < written.size(); i += 2) {
    const Node key(document, written[i]);
    if (!key.is_scalar() || key.text() == merge_key) return false;
    for (std::size_t earlier = 0; earlier < i; earlier += 2) {
      if (Node(document, written[earlier]).text() == key.text()) return false;
    }
  }
  return true;
}

}  // namespace

Finding repeated_key(std::string_view section, std::string_view key, Location place, Location first_place) {
  Finding finding{.message = "the key " + core::in_quotes(key) + " is given twice", .location = std::move(place)};
  if (section == "elements") {
    finding.message = "the name " + core::in_quotes(key) + " is given to two elements; rename one";
    finding.elements.emplace_back(key);
  } else if (key == merge_key) {
    finding.message += "; merge several maps with '<<: [*a, *b]'";
  } else {
    if (!section.empty()) finding.message += " in " + core::in_quotes(section);
    finding.message += "; keep one";
  }
  if (first_place.line > 0) finding.related.push_back(std::move(first_place));
  return finding;
}

std::vector<Node::Index> resolve_entries(const Document& document, std::span<const Node::Index> written,
                                         std::string_view section, const std::function<void(Finding)>& report) {
  if (is_plain_map(document, written)) return {written.begin(), written.end()};
  KeyTable keys(written.size() / 2);
  std::vector<Node::Index> entries;
  entries.reserve(written.size());
  std::optional<Node> merged;
  std::ptrdiff_t merge_place = 0;

  for (std::size_t i = 0; i + 1 < written.size(); i += 2) {
    const Node key(document, written[i]);
    if (!key.is_scalar()) {
      report({.code = Code::syntax,
              .message = key.is_empty() ? "a key is missing here" : "a key cannot be a list or a map; put it in quotes",
              .location = key.locate()});
    } else if (const auto [first, is_new] = keys.emplace(key.text(), key); !is_new) {
      report(repeated_key(section, key.text(), key.locate(), first->second.locate()));
    } else if (key.text() == merge_key) {
      merged.emplace(document, written[i + 1]);
      merge_place = std::ssize(entries);
    } else {
      entries.insert(entries.end(), {written[i], written[i + 1]});
    }
  }
  if (!merged) return entries;

  // The map's own keys win wherever they stand, and then the earlier of the merged maps.
  std::vector<Node::Index> inherited;
  if (merged->is_list()) {
    for (std::size_t item = 0; item < merged->size(); ++item) merge(merged->value(item), keys, inherited, report);
  } else {
    merge(*merged, keys, inherited, report);
  }
  entries.insert(entries.begin() + merge_place, inherited.begin(), inherited.end());
  return entries;
}

}  // namespace bondsim::graph
