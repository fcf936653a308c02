#include "corpus/formats/hassil_templates.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>
#include <cmath>

#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "io/unicode.h"
#include "ontology/narrow.h"
#include "ontology/syntax.h"
#include "ontology/template.h"
#include "ontology/value_types.h"
#include "text/utterance.h"

namespace espalier {
namespace {

/// YAML gives numbers as text, and JSON as numbers.
std::string scalar_text(const Json& value) {
  if (!value.is_primitive() || value.is_null()) {
    refuse_record("expected text or a number, not " + print_json(value));
  }
  return std::string(trim(value.is_string() ? value.get<std::string>() : value.dump()));
}

double number_under(const Json& object, const char* key, std::optional<double> otherwise = {}) {
  if (!has(object, key) && otherwise) {
    return *otherwise;
  }
  const Json number =
      has(object, key) ? Json::parse(scalar_text(object[key]), nullptr, false) : Json();
  if (!number.is_number()) {
    refuse_record(fmt::format("a range needs a number under {}", quote(key)));
  }
  return number;
}

std::string implying(const std::string& slot, const std::string& value) {
  return fmt::format("{{{}={}}}", as_template_text(slot), as_template_text(value));
}

Template checked_template(const std::string& text) try {
  return Template::parse(text);
} catch (const syntax::Fault& fault) {
  refuse_record(fault.message);
}

/// Without the blanks that optional parts leave. There are none if they are too many to list.
std::vector<std::string> forms_of(const std::string& sentence, const Ontology& ontology) {
  TemplateRules rules;
  if (sentence.find('<') != std::string::npos) {
    for (const auto& [name, templates] : ontology.rules) {
      rules[name] = checked_template(join(templates, "|"));
    }
  }
  const Template parsed = checked_template(sentence);
  std::vector<std::string> forms;
  try {
    forms = all_expansions(parsed, rules);
  } catch (const Error&) {
    return {};
  }
  for (std::string& form : forms) {
    static const RE2 blanks(" +");
    RE2::GlobalReplace(&form, blanks, " ");
    form = std::string(trim(form));
  }
  std::erase_if(forms, [](const std::string& form) { return fold(form).empty(); });
  return forms;
}

void widen_rule(ValueRule& rule, const ValueRule& more) {
  rule.span |= more.span;
  for (const std::string& list : more.lists) {
    add_if_new(rule.lists, list);
  }
  for (const TypeRule& type : more.types) {
    add_if_new(rule.types, type);
  }
}

}  // namespace

std::string as_template_text(std::string text) {
  static const RE2 mark(R"([\\()\[\]{}<>|;:=])");
  RE2::GlobalReplace(&text, mark, R"(\\\0)");
  return text;
}

void HassilTemplates::Translation::append(const Translation& more) {
  text += more.text;
  for (const auto& [name, rule] : more.slots) {
    widen_rule(slots[name], rule);
  }
}

HassilTemplates::HassilTemplates(const Json& shared, std::string language, Meanings meanings)
    : shared_(shared), meanings_(std::move(meanings)), ontology_{.language = std::move(language)} {}

void HassilTemplates::add(const std::string& intent, const Json& block, const std::string& place,
                          Corpus& corpus) {
  block_ = &block;
  // A block's own rules and lists may stand in for those that the shared rules use.
  const bool declares = has(block, "lists") || has(block, "expansion_rules");
  auto shared_translations = declares ? std::exchange(done_, {}) : decltype(done_)();
  Json sentences;
  corpus.attempt(place, [&] {
    if (intent.empty()) {
      refuse_record("the name of an intent is empty");
    }
    sentences = member(block, "sentences", Json::value_t::array);
    for (const auto& entry : block.items()) {
      const std::vector<std::string> used = {"slots", "lists", "expansion_rules"};
      if (const std::string hint = suggestion(entry.key(), used);
          !hint.empty() && std::ranges::count(used, entry.key()) == 0) {
        corpus.warn(place, quote(entry.key()) + " is not used" + hint);
      }
    }
  });
  for (int number = 0; const Json& text : sentences) {
    corpus.attempt(fmt::format("{}, sentence {}", place, ++number), [&] {
      const Translation whole = sentence(scalar_text(text));
      IntentSpec& spec = find_or_add(find_or_add(ontology_.domains, only_domain).intents, intent);
      add_if_new(spec.templates, whole.text);
      for (const auto& [name, takes] : whole.slots) {
        widen_rule(find_or_add(spec.slots, name).rule, takes);
      }
    });
  }
  if (declares) {
    done_ = std::move(shared_translations);
  }
}

std::vector<std::string> HassilTemplates::undeclared_lists() const {
  std::vector<std::string> names;
  for (const ValueList& list : ontology_.lists) {
    if (list.entries.empty()) {
      names.push_back(list.name);
    }
  }
  return names;
}

auto HassilTemplates::sentence(const std::string& text) -> Translation {
  Translation whole = translate(text, 0);
  if (checked_template(whole.text).parts.size() > 1) {
    whole.text = '(' + whole.text + ')';
  }
  if (has(shared_, "skip_words")) {
    std::vector<std::string> words;
    for (const Json& word : shared_["skip_words"]) {
      words.push_back(as_template_text(scalar_text(word)));
    }
    // At each end of one sentence in eight.
    const std::string skipped = adopt_rule("skip_words", {"|||||||(" + join(words, "|") + ')'});
    whole.text = fmt::format("{0} {1} {0}", skipped, whole.text);
  }
  if (has(*block_, "slots")) {
    for (const auto& [slot, value] : member(*block_, "slots", Json::value_t::object).items()) {
      whole.append(implied(slot, scalar_text(value)));
    }
  }
  checked_template(whole.text);
  return whole;
}

auto HassilTemplates::translate(std::string_view text, int depth) -> Translation {
  static const RE2 up_to_name(R"(((?s:\\.|[^<{\\])*)(<[^<>]*>|\{[^{}]*\}))");
  Translation all;
  for (std::string_view before, name; RE2::Consume(&text, up_to_name, &before, &name);) {
    all.text += before;
    auto known = done_.find(std::string(name));
    if (known == done_.end()) {
      const std::string_view inner = trim(name.substr(1, name.size() - 2));
      Translation own = name.front() == '<' ? rule(std::string(inner), depth) : reference(inner);
      known = done_.emplace(name, std::move(own)).first;
    }
    all.append(known->second);
  }
  all.text += text;
  return all;
}

const Json* HassilTemplates::declaration(const char* kind, const std::string& name) const {
  for (const Json* scope : {block_, &shared_}) {
    if (has(*scope, kind) && member(*scope, kind, Json::value_t::object).contains(name)) {
      return &(*scope)[kind][name];
    }
  }
  return nullptr;
}

std::string HassilTemplates::adopt_rule(std::string name, std::vector<std::string> templates) {
  for (const std::string& text : templates) {
    checked_template(text);
  }
  const TemplateRule* namesake = nullptr;
  while ((namesake = find_named(ontology_.rules, name)) && namesake->templates != templates) {
    name += '+';
  }
  if (namesake == nullptr) {
    ontology_.rules.push_back({name, std::move(templates)});
  }
  return '<' + as_template_text(name) + '>';
}

auto HassilTemplates::rule(const std::string& name, int depth) -> Translation {
  const Json* body = declaration("expansion_rules", name);
  if (body == nullptr) {
    refuse_record("there is no expansion rule " + quote(name));
  }
  if (depth == Limits::nesting / 2) {
    refuse_record(fmt::format("the expansion rule {} uses itself, or nests too deep", quote(name)));
  }
  Translation own = translate(scalar_text(*body), depth + 1);
  own.text = adopt_rule(name, {own.text});
  return own;
}

auto HassilTemplates::reference(std::string_view braced) -> Translation {
  static const RE2 inline_range(R"((-?\d+)\.\.(-?\d+)(?:,(\d+))?)");
  const std::size_t colon = braced.find(':');
  const std::string list(trim(braced.substr(0, colon)));
  const std::string slot(trim(braced.substr(colon + 1)));
  if (list.empty() || slot.empty()) {
    refuse_record("expected a name within " + quote('{' + std::string(braced) + '}'));
  }
  if (std::string from, to, step; RE2::FullMatch(list, inline_range, &from, &to, &step)) {
    return range({{"from", from}, {"to", to}, {"step", step.empty() ? "1" : step}}, slot);
  }
  const Json* declared = declaration("lists", list);
  if (declared != nullptr && has(*declared, "range")) {
    return range((*declared)["range"], slot);
  }
  if (declared != nullptr && has(*declared, "values") && !(*declared)["values"].empty()) {
    return values(list, member(*declared, "values", Json::value_t::array), slot);
  }
  ValueRule any_words{.span = true};
  if (declared == nullptr || has(*declared, "values")) {
    any_words.lists = {adopt_list({list}, ontology_)};
  } else if (!has(*declared, "wildcard")) {
    refuse_record(fmt::format("the list {} has no values, range or wildcard", quote(list)));
  }
  return {'{' + as_template_text(slot) + '}', {{slot, any_words}}};
}

auto HassilTemplates::range(const Json& range, const std::string& slot) -> Translation {
  const double least = number_under(range, "from");
  const double most = number_under(range, "to");
  const std::string fractions = has(range, "fractions") ? scalar_text(range["fractions"]) : "";
  const double step = number_under(range, "step", 1);
  for (const double number : {least, most, step}) {
    if (std::floor(number) != number || std::abs(number) >= 1e15) {
      refuse_record("a range's from, to and step must be whole numbers of at most 15 digits");
    }
  }
  const std::string whole = fmt::format("{{{}..{},{}}}", least, most, step);
  const std::string finer =
      fmt::format("{{{}..{},{}}}", least, most, fractions == "tenths" ? 0.1 : 0.5);
  // A type alone would refuse the "2" of "2 and a half hours", which hassil takes.
  ValueRule takes{.span = true};
  if (has_type(ontology_.language, ValueType::number)) {
    takes.types = {{ValueType::number, least, most}};
  }
  Translation own{fmt::format("{{({}):{}}}", fractions.empty() ? whole : whole + '|' + finer,
                              as_template_text(slot)),
                  {{slot, takes}}};
  if (const double factor = number_under(range, "multiplier", 1); factor != 1) {
    own.append(implied(slot + ".multiplier", fmt::format("{}", factor)));
  }
  return own;
}

std::string HassilTemplates::add_entry(const std::string& form, const std::string& value,
                                       const std::string& slot, ValueList& list) {
  if (fold(value).empty()) {
    refuse_record(fmt::format("an entry of the list {} has a blank value", quote(list.name)));
  }
  auto entry = std::ranges::find(list.entries, value, &ListEntry::value);
  entry = entry != list.entries.end() ? entry : list.entries.insert(entry, {value});
  meanings_[{slot, fold(value)}].insert(fold(value));
  std::set<std::string>& meant = meanings_[{slot, fold(form)}];
  meant.insert(fold(value));
  if (meant.size() > 1) {
    return as_template_text(form) + implying(slot, value);
  }
  if (fold(form) != fold(value)) {
    add_if_new(entry->synonyms, form);
  }
  return fmt::format("{{({}):{}}}", as_template_text(form), as_template_text(slot));
}

auto HassilTemplates::values(const std::string& name, const Json& values, const std::string& slot)
    -> Translation {
  ValueList list{name};
  std::vector<std::string> templates;
  for (const Json& item : values) {
    const std::string in = scalar_text(has(item, "in") ? item["in"] : item);
    const Json out = has(item, "out") ? item["out"] : Json();
    const std::optional<std::string> value =
        out.is_null() ? std::optional<std::string>()
                      : scalar_text(out.is_array() && !out.empty() ? out.front() : out);
    const Translation words = in.find('{') == std::string::npos ? translate(in, 1) : Translation();
    const std::vector<std::string> forms = forms_of(words.text, ontology_);
    for (const std::string& form : forms) {
      add_if_new(templates, add_entry(form, value.value_or(form), slot, list));
    }
    if (forms.empty() && (!value || words.text.empty() || !words.slots.empty())) {
      refuse_record(fmt::format("the entry {} of the list {} must be words and alternatives",
                                quote(in), quote(name)));
    }
    if (forms.empty() && value) {
      add_entry(*value, *value, slot, list);
      templates.push_back('(' + words.text + ')' + implying(slot, *value));
    }
  }
  return {adopt_rule(name + '.' + slot, std::move(templates)),
          {{slot, {.lists = {adopt_list(std::move(list), ontology_)}}}}};
}

auto HassilTemplates::implied(const std::string& slot, const std::string& value) -> Translation {
  if (fold(slot).empty() || fold(value).empty()) {
    refuse_record("a fixed slot has no name or no value");
  }
  meanings_[{slot, fold(value)}].insert(fold(value));
  return {implying(slot, value),
          {{slot, {.lists = {adopt_list({slot + '.' + value, {{value}}}, ontology_)}}}}};
}

}  // namespace espalier
