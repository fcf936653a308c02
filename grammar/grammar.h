#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "espalier/ontology.h"
#include "grammar/automaton.h"
#include "grammar/inventory.h"
#include "grammar/value_rules.h"
#include "text/tokenizer.h"

namespace espalier {

/// An ontology compiled to flat tables. It never changes, so threads share it.
///
/// The tables' layout comes from the inventory alone. Two grammars over one inventory therefore
/// agree on what a State means, and a request's grammar can mask a model's.
class Grammar {
 public:
  /// Whether any list that a row brings adds to the ontology's list of its name and to the slots of
  /// that name, as in training. Slots of different names then share no rule, and matching is
  /// slower.
  enum class RowLists { no, yes };

  /// An ontology, whose lists need no entries, and where those are.
  struct Source {
    const Ontology& ontology;
    const ListRefs& lists;
  };

  /// Allows what both `inventory` and `ontology` have. The lists that `ontology` names must exist.
  /// With a model's `common` words, entries also match words that are similar.
  Grammar(const Inventory& inventory, const Ontology& ontology, RowLists row_lists = RowLists::no,
          const std::optional<CommonWords>& common = std::nullopt);

  /// Allows what `inventory` and any of `sources` have. It compiles no list and no pattern.
  Grammar(std::shared_ptr<const Inventory> inventory, CompiledLists::Shared lists,
          const Patterns& patterns, std::initializer_list<Source> sources);

  const Inventory& inventory() const { return *inventory_; }
  const ValueRules& rules() const { return rules_; }

  /// The automaton for the utterance whose `rules().match` is `spans`, valid while both live.
  Automaton automaton(const SpanTable& spans) const {
    return {{inventory_->actions(), intents_.data(), fields_.data(), implied_.data(),
             children_.data(), static_cast<int>(fields_.size()), static_cast<int>(implied_.size()),
             static_cast<int>(children_.size())},
            spans.view()};
  }

  /// `lists` compiled for `match` and `tokenize`, or null if there are none.
  CompiledLists::Shared overlay(const std::vector<ValueList>& lists) const;

  /// What an encoder is told of `spans`, valid while the grammar lives.
  std::vector<RuleMatch> evidence(const SpanTable& spans) const;

  /// `text` as a model that has `tokenizer` sees it, given the ontology's lists and `overlay`.
  /// Throws as `tokenizer` does.
  Utterance tokenize(const Tokenizer& tokenizer, const std::string& text,
                     const CompiledLists* overlay = nullptr) const;

  /// The slot of `intent` called `name`, or null.
  const Field* find_field(IntentId intent, std::string_view name) const;

  /// The names of the required slots of `intent`, in the ontology's order.
  const std::vector<std::string>& required(IntentId intent) const {
    return required_[number(intent)];
  }

 private:
  void compile(const Patterns& patterns, std::span<const Source> sources, RowLists row_lists);
  void add_field(Field field, const LinkedRule& rule, const std::set<IntentId>& children,
                 const Patterns& patterns);

  std::shared_ptr<const Inventory> inventory_;
  ValueRules rules_;
  std::vector<IntentRow> intents_;
  std::vector<Field> fields_;
  std::vector<ValueId> implied_;
  std::vector<IntentId> children_;
  std::vector<std::vector<std::string>> required_;
  /// For each rule, the items of the slots that have it.
  std::vector<std::vector<int>> slots_by_rule_;
};

}  // namespace espalier
