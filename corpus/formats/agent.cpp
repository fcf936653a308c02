#include "corpus/formats/agent.h"

#include <fmt/format.h>

#include "corpus/builtin_entities.h"
#include "corpus/formats/follower.h"
#include "corpus/formats/hassil_templates.h"
#include "io/quoting.h"
#include "io/unicode.h"
#include "ontology/narrow.h"
#include "ontology/syntax.h"
#include "ontology/template.h"

namespace espalier {
namespace {

/// Each value, followed by its synonyms.
std::vector<std::string> all_forms(const Entity& entity) {
  std::vector<std::string> forms;
  for (const ListEntry& entry : entity.glossary.entries()) {
    forms.push_back(entry.value);
    forms.insert(forms.end(), entry.synonyms.begin(), entry.synonyms.end());
  }
  return forms;
}

}  // namespace

Entity& Agent::declare_entity(const std::string& name) {
  if (name.empty()) {
    refuse_record("the name of an entity is empty");
  }
  declared_.insert(name);
  return corpus_.entities.by_name[name];
}

void Agent::add_entry(Entity& entity, const std::string& value, const Json& synonyms,
                      const std::string& place) {
  const auto add = [&](const std::string& words) {
    return corpus_.attempt_or_warn(place, [&] { entity.glossary.add(words, value); });
  };
  if (!synonyms.is_array() && !synonyms.is_null()) {
    refuse_record(fmt::format("the synonyms of {} must be a list", quote(value)));
  }
  if (add(value)) {
    for (const Json& synonym : synonyms) {
      add(synonym.is_string() ? synonym.get<std::string>() : print_json(synonym));
    }
  }
}

void Agent::declare_slot(const std::string& intent, const std::string& slot,
                         const std::string& entity, const std::string& place) {
  if (intent.empty() || slot.empty() || entity.empty()) {
    refuse_record("the name of an intent, a slot or an entity is empty");
  }
  Entities& entities = corpus_.entities;
  const std::string& known = entities.of_slot.try_emplace({intent, slot}, entity).first->second;
  if (known != entity) {
    refuse_record(fmt::format("the slot {} has the entity {} here, and {} before", quote(slot),
                              quote(entity), quote(known)));
  }
  entities.by_name.try_emplace(entity);
  used_.try_emplace(entity, place);
}

const std::string& Agent::entity_of(const std::string& intent, const Phrase& phrase,
                                    const std::string& place) {
  const auto& of_slot = corpus_.entities.of_slot;
  if (!phrase.entity.empty() || !of_slot.contains({intent, phrase.slot})) {
    declare_slot(intent, phrase.slot, phrase.entity.empty() ? phrase.slot : phrase.entity, place);
  }
  return of_slot.at({intent, phrase.slot});
}

Record Agent::row_of(const std::string& intent, const std::vector<Phrase>& phrases,
                     const std::string& place) {
  Record record;
  for (const Phrase& phrase : phrases) {
    record.input += phrase.text;
  }
  if (trim(record.input).empty()) {
    refuse_record("the example is empty");
  }
  if (intent.empty()) {
    return record;
  }
  Intent meant{intent};
  Follower follower(record.input);
  for (const Phrase& phrase : phrases) {
    if (phrase.slot.empty()) {
      follower.pass(phrase.text);
    } else {
      meant.slots.push_back(follower.pass_slot(phrase.text, phrase.slot));
      entity_of(intent, phrase, place);
    }
  }
  record.frame.append(only_domain, std::move(meant));
  return record;
}

void Agent::add_template(const std::string& intent, const std::vector<Phrase>& phrases,
                         const std::string& place) {
  std::string text;
  for (const Phrase& phrase : phrases) {
    const std::string words = as_template_text(phrase.text);
    if (phrase.slot.empty() || intent.empty()) {
      text += phrase.text.empty() ? as_template_text(phrase.slot) : words;
      continue;
    }
    entity_of(intent, phrase, place);
    const std::string slot = as_template_text(phrase.slot);
    text += words.empty() ? fmt::format("{{{}}}", slot) : fmt::format("{{({}):{}}}", words, slot);
  }
  add_template(intent, text);
}

void Agent::add_template(const std::string& intent, const std::string& text) try {
  if (trim(text).empty()) {
    refuse_record("the example is empty");
  }
  Template::parse(text).for_each([&](const Template& part) {
    using Kind = Template::Kind;
    if (part.kind == Kind::rule || part.kind == Kind::list || part.kind == Kind::implied ||
        (part.kind == Kind::slot && !corpus_.entities.of_slot.contains({intent, part.name}))) {
      refuse_record(fmt::format("in {}, {} is no slot", quote(text), quote(part.name)));
    }
  });
  templates_[intent].push_back(text);
} catch (const syntax::Fault& fault) {
  refuse_record(fmt::format("in {}, {}", quote(text), fault.message));
}

void Agent::fill_later(const std::string& intent, std::vector<Phrase> phrases,
                       const std::string& place) {
  unfilled_.push_back({intent, std::move(phrases), place});
}

void Agent::fill(const Unfilled& example) {
  std::vector<Phrase> filled = example.phrases;
  for (Phrase& phrase : filled) {
    if (!phrase.text.empty()) {
      continue;
    }
    const std::string& entity = entity_of(example.intent, phrase, example.place);
    const std::vector<std::string> forms = all_forms(corpus_.entities.by_name.at(entity));
    if (forms.empty()) {
      add_template(example.intent, example.phrases, example.place);
      return;
    }
    phrase.text = forms[given_[entity]++ % forms.size()];
  }
  corpus_.add(example.place, [&] { return row_of(example.intent, filled, example.place); });
}

void Agent::finish() {
  for (const Unfilled& example : unfilled_) {
    corpus_.attempt(example.place, [&] { fill(example); });
  }
  for (const auto& [name, place] : used_) {
    Entity& entity = corpus_.entities.by_name.at(name);
    // With no value at all, it could fill no slot.
    entity.open |= entity.glossary.entries().empty() && entity.patterns.empty();
    if (const std::optional<ValueType> type = type_of_builtin_entity(name)) {
      give_type(name, *type, corpus_.entities.language, place, corpus_);
    } else if (!declared_.contains(name) && !is_builtin_entity(name)) {
      corpus_.warn(place,
                   fmt::format("the entity {} is not declared, so it takes any span", quote(name)));
    }
  }
}

void Agent::declare_templates() {
  Entities& entities = corpus_.entities;
  Ontology& ontology = entities.templates;
  for (auto& [name, texts] : templates_) {
    ontology.language = entities.language;
    if (name.empty()) {
      ontology.out_of_scope.insert(ontology.out_of_scope.end(), texts.begin(), texts.end());
      continue;
    }
    IntentSpec& intent = find_or_add(find_or_add(ontology.domains, only_domain).intents, name);
    intent.templates.insert(intent.templates.end(), texts.begin(), texts.end());
    for (auto tie = entities.of_slot.lower_bound({name, ""});
         tie != entities.of_slot.end() && tie->first.first == name; ++tie) {
      entities.apply(name, find_or_add(intent.slots, tie->first.second), ontology);
    }
    for (const std::string& text : texts) {
      std::set<std::string> named;
      Template::parse(text).for_each([&](const Template& part) {
        if (part.kind == Template::Kind::slot) {
          find_named(intent.slots, part.name)->repeated |= !named.insert(part.name).second;
        }
      });
    }
  }
}

}  // namespace espalier
