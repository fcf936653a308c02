#pragma once

#include <memory>
#include <optional>

#include "decoder/search.h"
#include "engine/scope.h"
#include "model/model_info.h"
#include "values/now.h"

namespace espalier {

/// A parser's options with those of requests laid over them, checked, and in the form that the
/// search takes. Copies are cheap.
class RequestSettings {
 public:
  /// Throws as Parser's constructor does.
  RequestSettings(const ModelInfo& info, const ParserOptions& options);

  /// It refers to the lists of `options`, and copies none. Throws as Parser's `with` does.
  RequestSettings with(const std::shared_ptr<const RequestOptions>& options) const;

  const Scope& scope() const { return *scope_; }
  const SearchOptions& search() const { return search_; }
  int max_intents() const { return max_intents_; }
  double min_confidence() const;
  /// Without it, times count from the clock.
  const std::optional<Now>& now() const { return now_; }

  /// Null if no request has brought a list. Throws InputError if `text` is unusable.
  CompiledLists::Shared overlay_for(const std::string& text) const;

  /// All that may be said.
  Ontology ontology() const { return scopes_->ontology(changes_); }
  const Ontology& model_ontology() const { return scopes_->own(); }

 private:
  void change_ontology(const std::shared_ptr<const RequestOptions>& options);
  /// Checks the numbers, and works out the options that follow from them.
  void settle(int n_best);

  std::shared_ptr<const Scopes> scopes_;
  OntologyChanges changes_;
  std::shared_ptr<const Scope> scope_;
  std::shared_ptr<const RequestLists> lists_;
  std::optional<Now> now_;
  /// As it was given. `search_` has a wider one if there are more frames to find.
  int beam_;
  double prune_;
  int max_intents_;
  std::optional<double> min_confidence_;
  SearchOptions search_;
};

}  // namespace espalier
