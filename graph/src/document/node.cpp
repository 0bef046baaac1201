#include "graph/src/document/node.hpp"

#include <algorithm>

#include "graph/src/document/document.hpp"

namespace bondsim::graph {
namespace {

/// The bytes of anchor, tag and opening quote that stand before a scalar's text.
std::size_t preamble_size(std::string_view written) {
  std::size_t size = 0;
  while (size < written.size() && (written[size] == '&' || written[size] == '!')) {
    size = std::min(written.size(), written.find_first_not_of(" \t", written.find_first_of(" \t", size)));
  }
  const bool is_quoted = size < written.size() && (written[size] == '"' || written[size] == '\'');
  return is_quoted ? size + 1 : size;
}

}  // namespace

Node::Kind Node::kind() const { return document_->record(index_).kind; }

std::string_view Node::text() const {
  const auto& record = document_->record(index_);
  if (record.kind != Kind::scalar) return {};
  return std::string_view(document_->text_).substr(record.first, record.size);
}

std::size_t Node::size() const {
  const auto& record = document_->record(index_);
  if (record.kind == Kind::map) return record.size / 2;
  return record.kind == Kind::list ? record.size : 0;
}

Node Node::value(std::size_t position) const {
  const auto& record = document_->record(index_);
  const std::size_t child = record.kind == Kind::map ? 2 * position + 1 : position;
  return {*document_, document_->children_[record.first + child]};
}

Node Node::key(std::size_t position) const {
  return {*document_, document_->children_[document_->record(index_).first + 2 * position]};
}

std::optional<Node> Node::find(std::string_view key) const {
  const std::size_t entries = is_map() ? size() : 0;
  for (std::size_t entry = 0; entry < entries; ++entry) {
    if (this->key(entry).text() == key) return value(entry);
  }
  return std::nullopt;
}

const std::filesystem::path& Node::file() const {
  static const std::filesystem::path none;
  const auto& source = document_->part(index_).source;
  return source ? source->path() : none;
}

bool Node::is_built_in() const { return document_->part(index_).is_built_in; }

Location Node::locate(std::size_t offset) const {
  const auto& source = document_->part(index_).source;
  if (!source) return {};
  Position position = document_->record(index_).position;
  if (is_scalar() && position.line > 0) {
    const std::string_view written = source->rest_of_line(position);
    const std::size_t preamble = preamble_size(written);
    const std::string_view passed = text().substr(0, offset);
    if (written.substr(preamble).starts_with(passed)) position.column += static_cast<int>(preamble + passed.size());
  }
  return source->locate(position);
}

}  // namespace bondsim::graph
