#include <fmt/format.h>

#include "espalier/ontology.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "ontology/syntax.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

std::string spell(const std::string& name) {
  const bool has_blank = std::ranges::any_of(syntax::wide_blanks, [&](std::string_view blank) {
    return name.find(blank) != std::string::npos;
  });
  const bool bare = !name.empty() && name != "span" && !has_blank && printable(name) == name &&
                    !name.starts_with(syntax::opening_quote) &&
                    std::ranges::all_of(name, syntax::is_name_byte);
  return bare ? name : quote(name);
}

std::string spell_description(const std::string& description) {
  return description.empty() ? "" : " " + quote(description);
}

/// A slash that would end the literal gets a backslash, which RE2 reads as the slash itself.
std::string spell_pattern(const std::string& pattern) {
  std::string literal = "/";
  bool escaped = false;
  for (const char byte : pattern) {
    if (byte == '/' && !escaped) {
      literal += '\\';
    }
    literal += byte;
    escaped = byte == '\\' && !escaped;
  }
  return literal + "/";
}

std::string print_list(const ValueList& list) {
  std::string text = fmt::format("values {}{} {{\n", spell(list.name), list.exact ? " exact" : "");
  for (const ListEntry& entry : list.entries) {
    text += "  " + quote(entry.value);
    std::string_view separator = " = ";
    for (const std::string& synonym : entry.synonyms) {
      text.append(separator).append(quote(synonym));
      separator = ", ";
    }
    text += '\n';
  }
  return text + "}\n";
}

std::string print_slot(const SlotSpec& slot) {
  std::vector<std::string> alternatives;
  if (slot.rule.span) {
    alternatives.emplace_back("span");
  }
  std::ranges::transform(slot.rule.lists, std::back_inserter(alternatives), spell);
  std::ranges::transform(slot.rule.children, std::back_inserter(alternatives), spell);
  std::ranges::transform(slot.rule.patterns, std::back_inserter(alternatives), spell_pattern);
  std::ranges::transform(slot.rule.types, std::back_inserter(alternatives), print_type);
  return fmt::format("    {}: {}{}{}{}{}\n", spell(slot.name), join(alternatives, " | "),
                     slot.required ? " required" : "", slot.repeated ? " repeated" : "",
                     slot.condition ? " condition" : "", spell_description(slot.description));
}

/// Each on a line of its own, after `indent`.
std::string print_templates(const std::vector<std::string>& templates, std::string_view indent) {
  std::string text;
  for (const std::string& sentence : templates) {
    text += fmt::format("{}{}\n", indent, quote(sentence));
  }
  return text;
}

std::string print_domain(const DomainSpec& domain) {
  std::string text =
      fmt::format("domain {}{} {{\n", spell(domain.name), spell_description(domain.description));
  for (const IntentSpec& intent : domain.intents) {
    text += fmt::format("  {} {}{} {{", intent.group ? "group" : "intent", spell(intent.name),
                        spell_description(intent.description));
    const bool bare = intent.slots.empty() && intent.templates.empty();
    text += bare ? "" : "\n";
    for (const SlotSpec& slot : intent.slots) {
      text += print_slot(slot);
    }
    if (!intent.templates.empty()) {
      text += "    says\n" + print_templates(intent.templates, "      ");
    }
    text += bare ? "}\n" : "  }\n";
  }
  return text + "}\n";
}

}  // namespace

std::string Ontology::print() const {
  std::vector<std::string> blocks;
  if (language != Ontology().language) {
    blocks.push_back(fmt::format("language {}\n", quote(language)));
  }
  std::ranges::transform(lists, std::back_inserter(blocks), print_list);
  for (const auto& [name, templates] : rules) {
    blocks.push_back(fmt::format("rule {} =\n{}", spell(name), print_templates(templates, "  ")));
  }
  std::ranges::transform(domains, std::back_inserter(blocks), print_domain);
  if (!out_of_scope.empty()) {
    blocks.push_back("out_of_scope\n" + print_templates(out_of_scope, "  "));
  }
  return join(blocks, "\n");
}

}  // namespace espalier
