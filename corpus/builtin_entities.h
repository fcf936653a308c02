#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "corpus/corpus.h"

// The entities that Snips, Duckling and their like read by themselves, which are types here.
namespace espalier {

/// Whether it is named as `snips/city`, `sys.date`, `builtin.number` or `AMAZON.TIME` are.
bool is_builtin_entity(const std::string& name);

/// Of such an entity, or of a dimension of Duckling's such as `amount-of-money`.
std::optional<ValueType> type_of_builtin_entity(const std::string& name);
std::optional<ValueType> type_of_dimension(const std::string& name);

/// Gives the entity `name` a `type`, or else warns that `language` lacks it. Returns which it did.
bool give_type(const std::string& name, ValueType type, const std::string& language,
               const std::string& place, Corpus& corpus);

/// By the name of each group that has an entity as a part, the slot that takes it.
using PartsOf = std::map<std::string, std::string>;

/// Adds a slot called `name` to the first intent of each of `rows` wherever `type` reads words that
/// no slot has yet, or likewise to a child that is among `parts`. Returns how many it added.
int label_mentions(const std::string& name, ValueType type, const std::string& language,
                   std::span<Record* const> rows, const PartsOf& parts = {});

/// The same wherever whole words are in the glossary of `entity`, or match one of its patterns.
int label_mentions(const std::string& name, const Entity& entity, std::span<Record* const> rows,
                   const PartsOf& parts = {});

/// Takes a type's labels out again wherever `ontology` has no slot for them, so that they cost an
/// ontology or a model that was made without them nothing.
void keep_labels_within(const Ontology& ontology, std::vector<Record>& rows);

}  // namespace espalier
