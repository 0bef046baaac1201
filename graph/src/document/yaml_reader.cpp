#include "graph/src/document/yaml_reader.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <memory>
#include <sstream>
#include <utility>

#include "core/src/diagnostics/wording.hpp"
#include "graph/src/document/syntax_hints.hpp"
#include "graph/src/document/tree_builder.hpp"

namespace bondsim::graph {
namespace {

Position position_of(const YAML::Mark& mark) { return {mark.line + 1, mark.column + 1}; }

/// Where the input ends in a line break, yaml-cpp lets an unclosed quote swallow the rest of it.
std::string_view without_final_breaks(std::string_view text) {
  const std::string_view kept = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  const bool splits_a_character = kept.ends_with('\0');  // As it would in UTF-16.
  return splits_a_character ? text : kept;
}

/// Hands yaml-cpp's events to a TreeBuilder. Its own node tree is slower, far larger, and hides repeated keys.
class EventAdapter final : public YAML::EventHandler {
 public:
  EventAdapter(const Source& source, TreeBuilder& tree) : source_(&source), tree_(&tree) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // A stray comma starts empty documents without end, so the second one must stop the parser.
    if (std::exchange(has_started_, true)) tree_->abandon(explain_second_document(*source_, position_of(mark)));
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    tree_->add_null(position_of(mark), Anchor{anchor});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    tree_->add_alias(position_of(mark), Anchor{anchor});
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    check_tag(mark, tag);
    tree_->add_scalar(position_of(mark), Anchor{anchor}, value, tag == "?" ? Quoting::plain : Quoting::quoted);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Node::Kind::list, mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { tree_->close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Node::Kind::map, mark, tag, anchor, style);
  }
  void OnMapEnd() override { tree_->close(); }

 private:
  void open(Node::Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
            YAML::EmitterStyle::value style) {
    check_tag(mark, tag);
    tree_->open(kind, position_of(mark), Anchor{anchor},
                style == YAML::EmitterStyle::Flow ? Style::flow : Style::block);
  }

  /// Dropping a tag such as `!include` in silence would change what the file means.
  void check_tag(const YAML::Mark& mark, const std::string& tag) {
    if (tag.size() < 2 || tag.starts_with("tag:yaml.org,")) return;
    tree_->report({.code = Code::syntax,
                   .message = "YAML reads " + core::in_quotes(tag) +
                              " as a tag, and models have none; write 'not' to negate, or put the value in quotes",
                   .location = source_->locate(position_of(mark))});
  }

  const Source* source_;
  TreeBuilder* tree_;
  bool has_started_ = false;
};

}  // namespace

Document read_yaml(Source source) {
  const auto shared = std::make_shared<const Source>(std::move(source));
  TreeBuilder tree(shared);
  EventAdapter events(*shared, tree);

  std::istringstream stream{std::string(without_final_breaks(shared->text()))};
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    tree.abandon(explain_syntax_error(*shared, {.message = error.msg,
                                                .position = position_of(error.mark),
                                                .last_value = tree.last_position(),
                                                .open_collection = tree.open_position()}));
  }
  return std::move(tree).finish();
}

}  // namespace bondsim::graph
