#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "espalier/parser.h"
#include "grammar/grammar.h"
#include "io/cache.h"

namespace espalier {

/// What may be said, and its two masks.
class Scope {
 public:
  using Shared = std::shared_ptr<const Scope>;

  /// `own` is the model's ontology, as an outline over the lists of `wanted`.
  Scope(const Ontology& own, const std::shared_ptr<const Inventory>& inventory, Outline wanted);

  const Outline& outline() const { return outline_; }

  /// With the entries of its lists, which parsing itself never asks for.
  const Ontology& allowed() const;

  /// The grammar whose matches the model sees.
  const Grammar& widest() const { return support ? *support : choice; }

  Grammar choice;
  /// Absent when all of the model's own ontology is allowed, and no more.
  std::optional<Grammar> support;

 private:
  Outline outline_;
  mutable std::once_flag filled_;
  mutable Ontology allowed_;
};

/// Makes the scopes of one model. It compiles only the lists that it has not seen lately, and keeps
/// the latest scopes for the requests that ask for them again.
class Scopes {
 public:
  /// Throws OntologyError if `options` allow what the model cannot parse.
  Scopes(Ontology own, const std::vector<std::string>& learnt, const ParserOptions& options);

  /// That of the options.
  const Scope::Shared& first() const { return first_; }

  /// `from`, with the `only` and the `lists` of `request`. Throws as Parser's `with` does.
  Scope::Shared with(const Scope::Shared& from, const RequestOptions& request) const;

 private:
  /// A scope, and the one whose address is in its key. Scopes come from `make_shared`, so a weak
  /// pointer keeps that address from being used again.
  struct Derived {
    Scope::Shared scope;
    std::weak_ptr<const Scope> from;
  };

  Outline with_entries(const Outline& from, const std::vector<ValueList>& lists) const;

  std::shared_ptr<const Inventory> inventory_;
  /// An outline over `lists_`.
  Ontology own_;
  /// The model's and the options'. Every request's lists are laid on these.
  CompiledLists::Shared lists_;
  Scope::Shared first_;
  mutable Cache<CompiledLists::Shared> layers_;
  mutable Cache<Derived> derived_;
};

}  // namespace espalier
