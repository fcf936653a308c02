#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "espalier/parser.h"
#include "grammar/grammar.h"
#include "grammar/request_lists.h"
#include "io/cache.h"
#include "ontology/narrow.h"

namespace espalier {

/// The two grammars of a request. They have a place for each of its lists, and not their entries.
struct Scope {
  /// What may be said.
  Grammar choice;
  /// That and all of the model's own ontology. Absent where the two are the same.
  std::optional<Grammar> support;

  /// The grammar whose matches the model sees.
  const Grammar& widest() const { return support ? *support : choice; }
};

/// How requests have changed a parser's ontology.
struct OntologyChanges {
  /// Each `only`, which narrows what those before it have left.
  std::vector<std::vector<std::string>> filters = {};
  /// Each has a name of its own.
  RequestLists::Lists lists = {};
};

/// One model's lists and patterns, compiled once, and the scopes that its requests have needed.
/// Requests share a scope if they have the same `only`, and lists of the same names.
class Scopes {
 public:
  /// Throws OntologyError if `options` allow what the model cannot parse.
  Scopes(Ontology own, const std::vector<std::string>& learnt,
         const std::optional<CommonWords>& common, const ParserOptions& options);

  std::shared_ptr<const RequestLists> overlay(RequestLists::Lists lists) const {
    return std::make_shared<RequestLists>(*lists_, std::move(lists), recent_lists_);
  }

  const Ontology& own() const { return own_; }
  const OptionNames& names() const { return names_; }

  /// Throws OntologyError for a filter that names nothing.
  std::shared_ptr<const Scope> scope(const OntologyChanges& changes) const;

  /// What that scope allows, with the entries of its lists.
  Ontology ontology(const OntologyChanges& changes) const;

 private:
  /// Moves the lists of `ontology` to `entries_` and compiles them, unless they are the model's.
  ListRefs take_lists(Ontology& ontology, CompiledLists& compiled);
  /// Null unless `list` is just the model's own of that name.
  const ListRef* find_own(const ValueList& list) const;
  Ontology without_entries(const OntologyChanges& changes) const;

  std::shared_ptr<const Inventory> inventory_;
  /// The model's ontology, and the parser's. Their lists are here only by name.
  Ontology own_;
  Ontology allowed_;
  OptionNames names_;
  ListRefs own_lists_;
  ListRefs allowed_lists_;
  /// By their numbers in `lists_`.
  std::vector<ValueList> entries_;
  CompiledLists::Shared lists_;
  Patterns patterns_;
  mutable Cache<std::shared_ptr<const Scope>> scopes_;
  mutable RequestLists::Recent recent_lists_;
};

}  // namespace espalier
