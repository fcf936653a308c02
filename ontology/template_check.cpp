#include "ontology/template_check.h"

#include <fmt/format.h>
#include <ranges>

#include "io/limits.h"
#include "io/quoting.h"
#include "io/suggestions.h"
#include "ontology/narrow.h"

namespace espalier {

Template read_template(const syntax::Word& word) try {
  return Template::parse(word.text);
} catch (const syntax::Fault& fault) {
  throw syntax::Fault{word.at + 1 + fault.at, fault.message};
}

TemplateChecker::TemplateChecker(const std::vector<syntax::Rule>& rules, const Ontology& ontology,
                                 const TemplateRules& inherited)
    : lists_(ontology.lists) {
  for (const IntentSpec& intent : every_intent(ontology)) {
    children_.insert(intent.name);
  }
  for (const ValueList& list : lists_) {
    children_.erase(list.name);
  }
  for (const auto& [name, choice] : inherited) {
    rules_[name].templates = {{choice, 0}};
  }
  std::set<std::string> declared;
  for (const auto& [name, adds, words] : rules) {
    if (adds && !rules_.contains(name.text)) {
      throw syntax::Fault{name.at, fmt::format("there is no rule {} to add to", quote(name.text))};
    }
    if (!declared.insert(name.text).second && !adds) {
      throw syntax::Fault{
          name.at, fmt::format("rule {} is declared twice; += adds to it", quote(name.text))};
    }
    auto& templates = rules_[name.text].templates;
    templates.resize(adds ? templates.size() : 0);
    for (const syntax::Word& word : words) {
      templates.emplace_back(read_template(word), word.at);
    }
  }
  for (const syntax::Rule& rule : rules) {
    visit(rule.name.text, rule.name.at, 0);
  }
}

const TemplateChecker::Rule& TemplateChecker::visit(const std::string& name, std::size_t at,
                                                    int depth) {
  const auto found = rules_.find(name);
  if (found == rules_.end()) {
    const auto names = std::views::keys(rules_);
    throw syntax::Fault{at, fmt::format("there is no rule {}{}", quote(name),
                                        suggestion(name, {names.begin(), names.end()}))};
  }
  Rule& rule = found->second;
  if (rule.mark == Rule::Mark::open) {
    throw syntax::Fault{at, fmt::format("rule {} uses itself", quote(name))};
  }
  if (depth > Limits::nesting) {
    throw syntax::Fault{at, fmt::format("rules nest at most {} deep", Limits::nesting)};
  }
  if (rule.mark == Rule::Mark::unvisited) {
    rule.mark = Rule::Mark::open;
    for (const auto& [sentence, place] : rule.templates) {
      collect(sentence, place == 0 ? at : place, depth + 1, rule);
    }
    rule.mark = Rule::Mark::done;
  }
  return rule;
}

void TemplateChecker::collect(const Template& sentence, std::size_t at, int depth, Rule& into) {
  using enum Template::Kind;
  sentence.for_each([&](const Template& part) {
    if (part.kind == rule) {
      const Rule& used = visit(part.name, at, depth);
      into.slots.insert(used.slots.begin(), used.slots.end());
      into.children.insert(used.children.begin(), used.children.end());
    } else if (part.kind == slot || part.kind == implied) {
      into.slots.emplace(part.name, part.value);
      if (children_.contains(source_of(part))) {
        into.children.emplace(part.name, source_of(part));
      }
    } else if (part.kind == list && find_named(lists_, part.name) == nullptr &&
               !children_.contains(part.name)) {
      std::vector<std::string> known = names_of(lists_);
      known.insert(known.end(), children_.begin(), children_.end());
      throw syntax::Fault{
          at, fmt::format("there is no list {}{}", quote(part.name), suggestion(part.name, known))};
    }
  });
}

void TemplateChecker::check(const std::vector<syntax::Word>& templates, const IntentSpec& intent) {
  for (const syntax::Word& word : templates) {
    Rule used;
    collect(read_template(word), word.at, 0, used);
    check_slots(used, word.at, intent);
  }
}

void TemplateChecker::check_out_of_scope(const std::vector<syntax::Word>& templates,
                                         const std::vector<std::string>& names) {
  for (const syntax::Word& word : templates) {
    Rule used;
    collect(read_template(word), word.at, 0, used);
    for (const auto& [written, value] : used.slots) {
      if (const std::string name = listed_slot(written, names).value_or(written);
          std::ranges::count(names, name) == 0) {
        throw syntax::Fault{word.at, fmt::format("there is no list or slot {}{}", quote(name),
                                                 suggestion(name, names))};
      }
    }
  }
}

void TemplateChecker::check_slots(const Rule& used, std::size_t at,
                                  const IntentSpec& intent) const {
  for (const auto& [written, value] : used.slots) {
    const std::optional<std::string> listed =
        value.empty() ? listed_slot(written, names_of(intent.slots)) : std::nullopt;
    const std::string name = listed.value_or(written);
    const SlotSpec* slot = find_named(intent.slots, name);
    if (slot == nullptr) {
      throw syntax::Fault{at, fmt::format("intent {} has no slot {}{}", quote(intent.name),
                                          quote(name), suggestion(name, names_of(intent.slots)))};
    }
    if (listed && !slot->repeated) {
      throw syntax::Fault{
          at, fmt::format("{{{}}} gives several values, so slot {} of intent {} must be repeated",
                          written, quote(name), quote(intent.name))};
    }
    for (const auto& [holder, child] : used.children) {
      if (holder == written && std::ranges::count(slot->rule.children, child) == 0) {
        throw syntax::Fault{at, fmt::format("slot {} of intent {} cannot hold {}", quote(name),
                                            quote(intent.name), quote(child))};
      }
    }
    const auto has_value = [&](const std::string& list) {
      return std::ranges::count(find_named(lists_, list)->entries, value, &ListEntry::value) > 0;
    };
    if (!value.empty() && std::ranges::none_of(slot->rule.lists, has_value)) {
      throw syntax::Fault{
          at, fmt::format("{} cannot be implied, since no list of slot {} has it as a value",
                          quote(value), quote(name))};
    }
  }
}

}  // namespace espalier
