#include "engine/scope.h"

#include <algorithm>
#include <utility>

#include "grammar/enforceable.h"

namespace espalier {
namespace {

/// A scope's size follows its ontology's, so the cache holds about so many items in all.
constexpr int cached_items = 200'000;

Ontology allowed_by(const ParserOptions& options, const Ontology& own) {
  Ontology allowed =
      options.ontology ? in_language_of(own, without_templates(*options.ontology)) : own;
  check_enforceable(allowed);
  allowed = options.only.empty() ? std::move(allowed) : narrow(allowed, options.only);
  check_part_of(own, allowed);
  return allowed;
}

/// `allowed` may be narrower than the model's `own`.
Ontology narrow_further(const Ontology& allowed, const std::vector<std::string>& only,
                        const Ontology& own) try {
  return narrow(allowed, only);
} catch (const OntologyError&) {
  narrow(own, only);  // This throws if the model lacks a name too.
  throw OntologyError(
      "`only` names a domain or intent that the model has, but that the parser's own `only` or "
      "ontology rules out");
}

}  // namespace

Scopes::Scopes(Ontology own, const std::vector<std::string>& learnt,
               const std::optional<CommonWords>& common, const ParserOptions& options)
    : inventory_(std::make_shared<Inventory>(own, learnt)),
      own_(std::move(own)),
      allowed_(allowed_by(options, own_)),
      names_(allowed_, own_),
      scopes_(std::max(16, cached_items / (inventory_->item_count() + 100))) {
  // The model's lists are matched in the language that is wanted, too.
  auto compiled = std::make_shared<CompiledLists>(learnt, allowed_.language, common);
  own_lists_ = take_lists(own_, *compiled);
  allowed_lists_ = take_lists(allowed_, *compiled);
  compiled->index_similar(entries_);
  lists_ = std::move(compiled);
  compile_patterns(own_, patterns_);
  compile_patterns(allowed_, patterns_);
}

ListRefs Scopes::take_lists(Ontology& ontology, CompiledLists& compiled) {
  ListRefs refs;
  for (ValueList& named : ontology.lists) {
    ValueList list{named.name, std::exchange(named.entries, {}), named.exact};
    if (const ListRef* own = find_own(list)) {
      refs.emplace(list.name, *own);
    } else {
      refs.emplace(list.name, compiled.add(list));
      entries_.push_back(std::move(list));
    }
  }
  return refs;
}

const ListRef* Scopes::find_own(const ValueList& list) const {
  const auto own = own_lists_.find(list.name);
  return own != own_lists_.end() && entries_[own->second.number] == list ? &own->second : nullptr;
}

Ontology Scopes::without_entries(const OntologyChanges& changes) const {
  std::vector<ValueList> names;
  for (const auto& list : changes.lists) {
    names.push_back({list->name, {}, list->exact});
  }
  Ontology allowed = with_lists(allowed_, names);
  for (const std::vector<std::string>& only : changes.filters) {
    allowed = narrow_further(allowed, only, own_);
  }
  return allowed;
}

std::shared_ptr<const Scope> Scopes::scope(const OntologyChanges& changes) const {
  std::string key;
  for (const std::vector<std::string>& only : changes.filters) {
    std::ranges::for_each(only, [&](const std::string& filter) { add_to_key(':', filter, key); });
    key += ';';
  }
  std::vector<ListRef> brought;
  for (const auto& list : changes.lists) {
    const ListRef* own = find_own(*list);
    const ListRef& ref =
        brought.emplace_back(own != nullptr ? *own
                                            : ListRef{.overlay_name = list->name,
                                                      .learnt = lists_->learnt_values(*list)});
    add_to_key(own != nullptr ? '=' : '+', list->name, key);
    for (const ValueId value : ref.learnt) {
      key.append(std::to_string(number(value))).append(",");
    }
  }
  return scopes_.get(key, [&] {
    const Ontology allowed = without_entries(changes);
    ListRefs refs = allowed_lists_;
    for (auto ref = brought.begin(); const auto& list : changes.lists) {
      refs[list->name] = *ref++;
    }
    auto scope = std::make_shared<Scope>(Grammar(inventory_, lists_, patterns_, {{allowed, refs}}));
    if (allowed != own_ || refs != own_lists_) {
      scope->support =
          Grammar(inventory_, lists_, patterns_, {{own_, own_lists_}, {allowed, refs}});
    }
    return scope;
  });
}

Ontology Scopes::ontology(const OntologyChanges& changes) const {
  Ontology whole = without_entries(changes);
  for (ValueList& list : whole.lists) {
    const auto brought =
        std::ranges::find(changes.lists, list.name, [](const auto& each) { return each->name; });
    list.entries = brought != changes.lists.end()
                       ? without_blanks(**brought).entries
                       : entries_[allowed_lists_.at(list.name).number].entries;
  }
  return whole;
}

}  // namespace espalier
