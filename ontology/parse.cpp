// From an `.onto` file's syntax to a checked Ontology.

#include <fmt/format.h>
#include <unordered_set>

#include "espalier/ontology.h"
#include "io/file.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "ontology/children.h"
#include "ontology/fault.h"
#include "ontology/narrow.h"
#include "ontology/pattern.h"
#include "ontology/summary.h"
#include "ontology/syntax.h"
#include "ontology/template_check.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

using syntax::Fault;
using syntax::Word;

/// The names that are declared in one place, as the file's syntax holds them.
using Names = std::unordered_set<std::string_view>;

/// Appends a new item to `items`, refusing a name that is blank or `taken`.
template <typename Item>
Item& declare(std::vector<Item>& items, Names& taken, const Word& name, std::string_view kind) {
  if (name.text.empty()) {
    throw Fault{name.at, fmt::format("this {}'s name is empty", kind)};
  }
  if (!taken.insert(name.text).second) {
    throw Fault{name.at, fmt::format("{} {} is declared twice", kind, quote(name.text))};
  }
  return items.emplace_back(Item{.name = name.text});
}

void add_list(const syntax::List& written, Names& lists, Ontology& ontology) {
  ValueList& list = declare(ontology.lists, lists, written.name, "list");
  list.exact = written.exact;
  for (const syntax::Entry& entry : written.entries) {
    ListEntry& added = list.entries.emplace_back(ListEntry{entry.value.text});
    std::ranges::transform(entry.synonyms, std::back_inserter(added.synonyms), &Word::text);
  }
}

/// Calls `check`, and puts any OntologyError at `word`.
void check_at(const Word& word, const auto& check) try {
  check();
} catch (const OntologyError& error) {
  throw Fault{word.at, error.what()};
}

/// What a slot's rule may refer to.
struct Declared {
  Names lists;
  std::string language;
  /// The intents and groups of the slot's domain.
  Names children = {};
};

TypeRule read_type(const Word& word, const std::string& language) {
  const auto [name, least, most, leaning] = syntax::parse_type(word);
  const std::optional<ValueType> type = type_named(name);
  if (!type) {
    throw Fault{word.at, fmt::format("there is no type @{}; there are @{}", name,
                                     join({type_names.begin(), type_names.end()}, ", @"))};
  }
  const auto* named = std::ranges::find(leaning_names, leaning);
  if (named == leaning_names.end()) {
    throw Fault{word.at, *type == ValueType::time ? "expected @time(morning) or @time(past)"
                                                  : "expected a range such as (10..32)"};
  }
  const TypeRule rule{*type, least.value_or(-TypeRule::unbounded),
                      most.value_or(TypeRule::unbounded),
                      static_cast<Leaning>(named - leaning_names.begin())};
  check_at(word, [&] { check_type(rule, language); });
  return rule;
}

void add_alternative(const Word& word, const Declared& declared, ValueRule& rule) {
  const Names& lists = declared.lists;
  if (word.form == Word::Form::pattern) {
    rule.patterns.push_back(word.text.substr(1, word.text.size() - 2));
    check_at(word, [&] { const Pattern compiles(rule.patterns.back()); });
  } else if (word.form == Word::Form::type) {
    rule.types.push_back(read_type(word, declared.language));
  } else if (word.form == Word::Form::bare && word.text == "span") {
    rule.span = true;
  } else if (lists.contains(word.text)) {
    rule.lists.push_back(word.text);
  } else if (declared.children.contains(word.text)) {
    add_if_new(rule.children, word.text);
  } else {
    std::vector<std::string> known(lists.begin(), lists.end());
    known.insert(known.end(), declared.children.begin(), declared.children.end());
    std::ranges::sort(known);
    known.emplace_back("span");
    for (const std::string_view type : type_names) {
      known.push_back(fmt::format("@{}", type));
    }
    throw Fault{word.at,
                fmt::format("there is no list {}, nor such an intent or group in this domain{}",
                            quote(word.text), suggestion(word.text, known))};
  }
}

void add_slot(const syntax::Slot& written, const Declared& declared, Names& slots,
              IntentSpec& intent) {
  if (std::ssize(intent.slots) == Limits::slots_per_intent) {
    throw Fault{written.name.at,
                fmt::format("an intent has at most {} slots", Limits::slots_per_intent)};
  }
  SlotSpec& slot = declare(intent.slots, slots, written.name, "slot");
  slot.description = written.description.text;
  for (const Word& alternative : written.alternatives) {
    add_alternative(alternative, declared, slot.rule);
  }
  for (const Word& modifier : written.modifiers) {
    slot.required |= modifier.text == "required";
    slot.repeated |= modifier.text == "repeated";
    slot.condition |= modifier.text == "condition";
  }
}

void add_domain(const syntax::Domain& written, Declared& declared, Names& domains,
                Ontology& ontology) {
  DomainSpec& domain = declare(ontology.domains, domains, written.name, "domain");
  domain.description = written.description.text;
  if (std::ranges::all_of(written.intents, &syntax::Intent::group)) {
    throw Fault{written.name.at, fmt::format("domain {} has no intent", quote(domain.name))};
  }
  declared.children.clear();
  for (const syntax::Intent& intent : written.intents) {
    declared.children.insert(intent.name.text);
  }
  Names intents;
  for (const syntax::Intent& written_intent : written.intents) {
    IntentSpec& intent = declare(domain.intents, intents, written_intent.name,
                                 written_intent.group ? "group" : "intent");
    intent.group = written_intent.group;
    if (intent.group && declared.lists.contains(intent.name)) {
      throw Fault{
          written_intent.name.at,
          fmt::format("no slot can hold {}, since a list has that name", quote(intent.name))};
    }
    intent.description = written_intent.description.text;
    Names slots;
    for (const syntax::Slot& slot : written_intent.slots) {
      add_slot(slot, declared, slots, intent);
    }
    check_at(written_intent.name, [&] { check_parent_size(intent); });
  }
}

void check_size(const syntax::File& file) {
  if (std::ssize(file.rules) > Limits::template_rules) {
    throw Fault{file.rules[Limits::template_rules].name.at,
                fmt::format("an ontology has at most {} rules", Limits::template_rules)};
  }
  int count = 0;
  const auto add = [&](const auto& item) {
    if (++count > Limits::ontology_items) {
      throw Fault{item.name.at, too_many_items()};
    }
  };
  std::ranges::for_each(file.lists, add);
  for (const syntax::Domain& domain : file.domains) {
    add(domain);
    for (const syntax::Intent& intent : domain.intents) {
      add(intent);
      std::ranges::for_each(intent.slots, add);
    }
  }
}

/// Checks the templates against all else in `ontology`, and adds them to it.
void add_templates(const syntax::File& file, Ontology& ontology) {
  TemplateChecker checker(file.rules, ontology);
  const auto add = [](const std::vector<Word>& words, std::vector<std::string>& texts) {
    std::ranges::transform(words, std::back_inserter(texts), &Word::text);
  };
  for (const syntax::Rule& rule : file.rules) {
    add(rule.templates, find_or_add(ontology.rules, rule.name.text).templates);
  }
  for (auto domain = ontology.domains.begin(); const syntax::Domain& written : file.domains) {
    for (auto intent = domain++->intents.begin(); const syntax::Intent& own : written.intents) {
      checker.check(own.templates, *intent);
      add(own.templates, intent++->templates);
    }
  }
  checker.check_out_of_scope(file.out_of_scope, OptionNames(ontology, {}).lists_and_slots());
  add(file.out_of_scope, ontology.out_of_scope);
}

}  // namespace

Ontology Ontology::parse(std::string_view text, std::string_view source) {
  try {
    const syntax::File file = syntax::parse(text);
    if (file.domains.empty()) {
      throw Fault{text.size(), "expected at least one domain"};
    }
    check_size(file);
    Ontology ontology;
    for (const Word& language : file.languages) {
      if (&language != &file.languages.front()) {
        throw Fault{language.at, "the language is declared twice"};
      }
      check_at(language, [&] { base_language(language.text); });
      ontology.language = language.text;
    }
    Declared declared{.language = ontology.language};
    Names domains;
    for (const syntax::List& list : file.lists) {
      add_list(list, declared.lists, ontology);
    }
    for (const syntax::Domain& domain : file.domains) {
      add_domain(domain, declared, domains, ontology);
    }
    add_templates(file, ontology);
    return ontology;
  } catch (const Fault& fault) {
    throw OntologyError(describe(fault, text, source));
  }
}

Ontology Ontology::load(const std::filesystem::path& path) {
  return parse(read_file(path, Limits::document_bytes), path.string());
}

}  // namespace espalier
