#include "graph/src/document/document.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace bondsim::graph {
namespace {

std::uint32_t checked_size(std::size_t size) {
  if (size <= std::numeric_limits<std::uint32_t>::max()) return static_cast<std::uint32_t>(size);
  throw Error(Finding{.code = Code::limit, .message = "the model holds more than 4 GiB of text or 2^32 values"});
}

}  // namespace

Document::Document(std::shared_ptr<const Source> source) : parts_{{Index{0}, std::move(source), false}}, records_(1) {}

const Document::Part& Document::part(Index index) const {
  return *std::prev(
      std::partition_point(parts_.begin(), parts_.end(), [&](const Part& each) { return each.first <= index; }));
}

Document::Index Document::adopt(const Document& other, bool is_built_in) {
  const std::uint32_t first_record = checked_size(records_.size());
  const auto moved = [&](Index index) {
    return Index{checked_size(std::size_t{first_record} + static_cast<std::size_t>(index))};
  };
  for (Record record : other.records_) {
    record.first = checked_size(record.first + (record.kind == Node::Kind::scalar ? text_.size() : children_.size()));
    add(record);
  }
  text_ += other.text_;
  for (const Index child : other.children_) children_.push_back(moved(child));
  parts_.push_back({Index{first_record}, other.parts_.front().source, is_built_in});
  return moved(other.root_);
}

Document::Index Document::add_empty(Position position) { return add({.position = position}); }

Document::Index Document::add_scalar(std::string_view text, Position position) {
  const std::uint32_t end = checked_size(text_.size() + text.size());
  const std::uint32_t size = checked_size(text.size());
  text_ += text;
  return add({.kind = Node::Kind::scalar, .position = position, .first = end - size, .size = size});
}

Document::Index Document::add_collection(Node::Kind kind, std::span<const Index> children, Position position) {
  const std::uint32_t end = checked_size(children_.size() + children.size());
  const std::uint32_t size = checked_size(children.size());
  children_.insert(children_.end(), children.begin(), children.end());
  return add({.kind = kind, .position = position, .first = end - size, .size = size, .capacity = size});
}

Document::Index Document::copy(Index collection) {
  Record duplicate = record(collection);
  move_children_to_end(duplicate, duplicate.size);
  return add(duplicate);
}

void Document::append(Index collection, std::span<const Index> children) {
  Record& target = records_[static_cast<std::size_t>(collection)];
  const std::size_t size = target.size + children.size();
  if (size > target.capacity) move_children_to_end(target, 2 * size);
  std::ranges::copy(children, children_.begin() + target.first + target.size);
  target.size = checked_size(size);
}

void Document::set_value(Index map, std::size_t entry, Index value) {
  children_[record(map).first + 2 * entry + 1] = value;
}

Document::Index Document::add(const Record& record) {
  const Index index{checked_size(records_.size())};
  records_.push_back(record);
  return index;
}

void Document::move_children_to_end(Record& record, std::size_t capacity) {
  const std::uint32_t first = checked_size(children_.size());
  children_.resize(checked_size(first + capacity));
  std::copy_n(children_.begin() + record.first, record.size, children_.begin() + first);
  record.first = first;
  record.capacity = checked_size(capacity);
}

}  // namespace bondsim::graph
