#include "corpus/formats/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <map>
#include <sstream>

#include "espalier/error.h"
#include "io/limits.h"
#include "io/quoting.h"

namespace espalier {
namespace {

using YAML::anchor_t;
using YAML::Mark;

/// Weighs a stream as if each alias were written out, before anything is built of it.
class Scales final : public YAML::EventHandler {
 public:
  explicit Scales(bool one_document) : one_document_(one_document) {}

  void OnDocumentStart(const Mark& mark) override {
    // After a stray comma, yaml-cpp finds empty documents without end.
    if (documents_++ > 0 && mark.pos == start_) {
      throw YAML::Exception(mark, "something follows the end of a document");
    }
    start_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark& mark, anchor_t anchor) override { add(mark, anchor, 1); }
  void OnAlias(const Mark& mark, anchor_t anchor) override {
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end()) {
      throw YAML::Exception(mark, "this alias is within its own anchor");
    }
    add(mark, YAML::NullAnchor, known->second);
  }
  void OnScalar(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                const std::string& value) override {
    if (one_document_ && documents_ > 1) {
      throw YAML::Exception(mark, "a second document begins here, and this file may have only one");
    }
    add(mark, anchor, value.size() + 1);
  }
  void OnSequenceStart(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnMapStart(const Mark& mark, const std::string& /*tag*/, anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  void add(const Mark& mark, anchor_t anchor, std::size_t bytes) {
    anchors_[anchor] = bytes;
    total_ += bytes;
    if (total_ > Limits::document_bytes) {
      throw YAML::Exception(mark, fmt::format("with its aliases, it is past the limit of {} bytes",
                                              Limits::document_bytes));
    }
  }

  void open(const Mark& mark, anchor_t anchor) {
    if (open_.size() == Limits::nesting) {
      throw YAML::Exception(mark,
                            fmt::format("it nests deeper than the limit of {}", Limits::nesting));
    }
    open_.emplace_back(anchor, total_++);
  }

  void close() {
    anchors_[open_.back().first] = total_ - open_.back().second;
    open_.pop_back();
  }

  bool one_document_;
  int documents_ = 0;
  int start_ = 0;
  std::size_t total_ = 0;
  std::map<anchor_t, std::size_t> anchors_;
  /// Each open node's anchor, and the total before it.
  std::vector<std::pair<anchor_t, std::size_t>> open_;
};

std::vector<YAML::Node> load_all(const std::string& text, const std::string& source,
                                 bool one_document) try {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (Scales scales(one_document); parser.HandleNextDocument(scales);) {
  }
  return YAML::LoadAll(text);
} catch (const YAML::Exception& error) {
  throw Error(fmt::format("{}:{}: cannot read the YAML: {}", source, error.mark.line + 1,
                          printable(error.msg)));
}

}  // namespace

YAML::Node load_yaml(const std::string& text, const std::string& source) {
  const std::vector<YAML::Node> documents = load_all(text, source, /*one_document=*/true);
  return documents.empty() ? YAML::Node() : documents.front();
}

std::vector<YAML::Node> load_yaml_documents(const std::string& text, const std::string& source) {
  return load_all(text, source, /*one_document=*/false);
}

}  // namespace espalier
