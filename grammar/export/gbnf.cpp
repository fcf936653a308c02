#include <fmt/format.h>

#include "grammar/brackets.h"
#include "grammar/export/exported_values.h"
#include "grammar/export/exports.h"
#include "io/quoting.h"
#include "io/strings.h"

namespace espalier {
namespace {

/// Nothing stands for an expression that no text matches.
using Expression = std::optional<std::string>;

constexpr const char* any_text_rules =
    R"(value-0 ::= edge (inner* edge)? | "\"" ([^\x00-\x1F\x22\x5C] | escape)+ "\""
edge ::= [^\x00-\x20\x22\x28\x29\x3D\x3F\x5B\x5D\x7B\x7D]
inner ::= edge | " "
escape ::= "\\" ([bfnrt\x22\x5C] | "u" [0-9a-f]{4})
)";

/// `text` is printable, so JSON's quoting is also GBNF's.
std::string literal(const std::string& text) {
  return quote(text);
}

Expression either(const std::vector<std::string>& choices) {
  if (choices.empty()) {
    return std::nullopt;
  }
  return choices.size() == 1 ? choices.front() : '(' + join(choices, " | ") + ')';
}

/// One of `characters`, as it is written within quotes or without them.
Expression one_of(Characters characters, bool quoted) {
  std::vector<std::string> choices;
  characters = without(characters, 0, 0x1F);
  for (const char special : std::string_view(quoted ? "\"\\" : bracket_punctuation)) {
    const bool taken = std::ranges::any_of(characters, [&](CharacterRange range) {
      return range.first <= static_cast<char32_t>(special) &&
             static_cast<char32_t>(special) <= range.last;
    });
    if (taken && quoted) {
      choices.push_back(literal({'\\', special}));
    }
    characters = without(characters, special, special);
  }
  if (!characters.empty()) {
    choices.push_back(printable(print_class(characters)));
  }
  return either(choices);
}

Expression expression_of(const PatternTree& tree, bool quoted) {
  std::vector<std::string> parts;
  for (const PatternTree& part : tree.parts) {
    if (Expression expression = expression_of(part, quoted)) {
      parts.push_back(std::move(*expression));
    }
  }
  Expression once;
  if (tree.kind == PatternTree::Kind::character) {
    once = one_of(tree.characters(), quoted);
  } else if (tree.kind == PatternTree::Kind::choice) {
    once = either(parts);
  } else if (parts.size() == tree.parts.size()) {
    once = parts.empty() ? literal("") : '(' + join(parts, " ") + ')';
  }
  if (once) {
    return tree.repeat.empty() ? *once : '(' + *once + ')' + tree.repeat;
  }
  const bool optional = tree.repeat == "*" || tree.repeat == "?" || tree.repeat.starts_with("{0");
  return optional ? Expression(literal("")) : std::nullopt;
}

std::string expression_of(const Values& values) {
  std::vector<std::string> choices;
  choices.reserve(values.listed.size());
  for (const std::string& value : values.listed) {
    choices.push_back(literal(bracket_word(value)));
  }
  for (const PatternTree& tree : values.patterns) {
    if (const Expression bare = expression_of(tree, false)) {
      choices.push_back(*bare);
    }
    if (const Expression quoted = expression_of(tree, true)) {
      choices.push_back(fmt::format(R"("\"" {} "\"")", *quoted));
    }
  }
  return choices.empty() ? "value-0" : join(choices, " | ");
}

/// The rule of the intent `name`, in the domain that has this `number`.
std::string rule_for(const std::string& name, const DomainSpec& domain, const std::string& number) {
  return fmt::format("intent-{}-{}", number,
                     find_named(domain.intents, name) - domain.intents.data() + 1);
}

std::string expression_of(const IntentSpec& intent, const DomainSpec& domain,
                          const std::string& number, const ExportedValues& values) {
  std::vector<std::string> slots;
  for (const SlotSpec* slot : values.fillable_slots(intent)) {
    const std::string opener = " ( " + bracket_word(slot->name);
    if (values.takes_words(*slot)) {
      slots.push_back(
          fmt::format(R"x({} value-{} " )")x", literal(opener + " = "), values.number_of(*slot)));
    }
    for (const std::string& child : slot->rule.children) {
      slots.push_back(fmt::format(R"x({} value-0 {} " )")x", literal(opener + " = "),
                                  rule_for(child, domain, number)));
    }
    if (slot->required) {
      slots.push_back(literal(opener + " ? )"));
    }
  }
  return fmt::format(R"({}{} " ]")", literal(" [ " + bracket_word(intent.name)),
                     slots.empty() ? "" : " (" + join(slots, " | ") + ")*");
}

}  // namespace

Export to_gbnf(const Ontology& ontology) {
  const ExportedValues values(ontology);
  std::vector<std::string> domains;
  std::string rules;
  for (const DomainSpec& domain : ontology.domains) {
    const std::string number = std::to_string(domains.size() + 1);
    std::vector<std::string> intents;
    std::string intent_rules;
    for (int place = 1; const IntentSpec& intent : domain.intents) {
      const std::string rule = fmt::format("intent-{}-{}", number, place++);
      intent_rules +=
          fmt::format("{} ::= {}\n", rule, expression_of(intent, domain, number, values));
      if (!intent.group) {
        intents.push_back(rule);
      }
    }
    domains.push_back("domain-" + number);
    rules +=
        fmt::format("\n{} ::= {} ({})+ \" }}\"\n{}", domains.back(),
                    literal("{ " + bracket_word(domain.name)), join(intents, " | "), intent_rules);
  }
  rules.append("\n").append(any_text_rules);
  for (std::size_t number = 1; number < values.all().size(); ++number) {
    rules += fmt::format("value-{} ::= {}\n", number, expression_of(values.all()[number]));
  }
  return {"root ::= \"{ }\" | domain (\" \" domain)*\ndomain ::= " + join(domains, " | ") + '\n' +
              rules,
          values.lost_patterns()};
}

}  // namespace espalier
