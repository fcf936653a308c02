#include "augment/template_rows.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "augment/edit.h"
#include "augment/sample.h"
#include "grammar/each_slot.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "ontology/narrow.h"
#include "ontology/value_types.h"
#include "text/utterance.h"

namespace espalier {
namespace {

/// In a slot that takes one value, an implied one gives way to any that is said or comes first.
void drop_needless_defaults(const IntentSpec& spec, std::vector<Slot>& slots) {
  std::set<std::string> filled;
  for (const Slot& slot : slots) {
    if (slot.offsets) {
      filled.insert(slot.name);
    }
  }
  std::erase_if(slots, [&](const Slot& slot) {
    return !slot.offsets && !find_named(spec.slots, slot.name)->repeated &&
           !filled.insert(slot.name).second;
  });
}

std::string place_of(const std::string& sentence) {
  return "template " + quote(sentence);
}

/// Whether a slot that takes one value has several, or a tree is too deep.
bool overfills(const Record& row, const Ontology& ontology) {
  bool found = false;
  for_each_request(row.frame, [&](const Domain&, const Intent& intent) {
    found |= depth_of(intent) > Limits::tree_depth;
  });
  for_each_slot(row.frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
    found |= std::ranges::count(intent.slots, slot.name, &Slot::name) > 1 &&
             !find_slot(ontology, domain.name, intent.name, slot.name)->repeated;
  });
  return found;
}

}  // namespace

TemplateSampler::TemplateSampler(Ontology ontology, Phrases phrases,
                                 const std::vector<Record>& rows,
                                 const std::vector<std::string>& dictionary, double real_words,
                                 double tricky)
    : ontology_(std::move(ontology)),
      phrases_(std::move(phrases)),
      speller_(std::make_shared<Speller>(ontology_.language)),
      names_(ontology_, dictionary, real_words, tricky),
      nesting_(real_words / 4),
      slot_names_(names_of(ontology_.lists)) {
  compile_rules(ontology_.rules, rules_);
  for (std::size_t domain = 0; domain < ontology_.domains.size(); ++domain) {
    for (std::size_t intent = 0; const IntentSpec& spec : ontology_.domains[domain].intents) {
      for (const std::string& text : spec.templates) {
        Template sentence = Template::parse(text);
        of_children_
            .try_emplace({ontology_.domains[domain].name, spec.name},
                         Template{Template::Kind::choice})
            .first->second.parts.push_back(sentence);
        if (!spec.group) {
          sources_.push_back({std::move(sentence), text, std::pair(domain, intent)});
        }
      }
      std::ranges::copy(names_of(spec.slots), std::back_inserter(slot_names_));
      ++intent;
    }
  }
  for (const std::string& text : ontology_.out_of_scope) {
    sources_.push_back({Template::parse(text), text, std::nullopt});
  }
  for (const Record& row : std::span(rows).first(sources_.empty() ? 0 : rows.size())) {
    for_each_slot(row.frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
      if (!slot.child) {
        said_[slot.name].push_back(slot.raw.value_or(slot.value));
      }
      const SlotSpec* spec = find_slot(ontology_, domain.name, intent.name, slot.name);
      if (spec != nullptr && !spec->rule.children.empty() && slot.offsets) {
        holders_[{domain.name, intent.name, slot.name}].push_back(slot);
      }
    });
  }
}

void TemplateSampler::drop(const std::set<std::string>& places) {
  std::erase_if(sources_,
                [&](const Source& source) { return places.contains(place_of(source.text)); });
}

std::vector<Record> TemplateSampler::sample(int rows_each, std::mt19937_64& random) const {
  std::vector<Record> rows;
  for (const Source& source : sources_) {
    try {
      for (int left = rows_each; left > 0; --left) {
        rows.push_back(draw(source, false, random));
        draw_again_if_overfilled(source, rows.size(), rows.back());
      }
    } catch (const Error& error) {
      throw Error(fmt::format("template {}: {}", quote(source.text), error.what()));
    }
  }
  return rows;
}

void TemplateSampler::draw_again_if_overfilled(const Source& source, std::uint64_t seed,
                                               Record& row) const {
  constexpr int most_draws = 200;
  if (overfills(row, ontology_)) {
    std::mt19937_64 random(seed ^ std::hash<std::string>()(row.input));
    for (int left = most_draws; left > 0 && overfills(row, ontology_); --left) {
      row = draw(source, false, random);
    }
  }
}

Record TemplateSampler::draw(const Source& source, bool nested, std::mt19937_64& random) const {
  const DomainSpec* domain = source.intent ? &ontology_.domains[source.intent->first] : nullptr;
  const IntentSpec* spec = source.intent ? &domain->intents[source.intent->second] : nullptr;
  Expansion expansion(rules_, random);
  std::vector<Slot> slots = say(source.sentence, {domain, spec, nested}, expansion, random);
  Record row{.input = expansion.out.text(),
             .place = place_of(source.text),
             .defers_to_lists = true,
             .source = RowSource::from_template};
  if (spec != nullptr) {
    row.frame.append(domain->name, {spec->name, std::move(slots)});
    for_each_intent(row.frame, [&](const Domain&, const Intent& intent) {
      list_parts_of_words(intent.slots, *find_named(domain->intents, intent.name), row);
    });
  }
  return row;
}

std::vector<Slot> TemplateSampler::say(const Template& sentence, const Speaker& speaker,
                                       Expansion& expansion, std::mt19937_64& random) const {
  const IntentSpec* spec = speaker.intent;
  std::vector<Slot> slots;
  const std::vector<std::string> names = spec == nullptr ? slot_names_ : names_of(spec->slots);
  const auto spec_of = [&](const std::string& name) {
    return spec == nullptr ? first_slot_named(ontology_, name) : find_named(spec->slots, name);
  };
  const auto say_value = [&](const Template& part, const std::string& name, Expansion& own) {
    const int before = own.out.size();
    const SlotSpec* slot = spec_of(name);
    Child child = say_child(part, slot, speaker, own, random);
    if (!child && part.parts.empty()) {
      say_slot(name, slot, speaker.is_quoted, own, random);
    } else if (!child) {
      own.expand(part.parts.front());
    }
    const std::string words(trim(text_at(own.out.text(), {before, own.out.size()})));
    if (own.out.size() > before) {
      const Offsets offsets{own.out.size() - count_code_points(words), own.out.size()};
      slots.push_back(
          {.name = name, .value = words, .offsets = offsets, .child = std::move(child)});
    }
  };
  expansion.expand(sentence, [&](const Template& part, Expansion& own) {
    if (part.kind == Template::Kind::implied) {
      slots.push_back({part.name, part.value});
    } else if (part.kind == Template::Kind::list) {
      own.out.add_verbatim(entry_of(part.name, random));
    } else if (const std::optional<std::string> listed = listed_slot(part.name, names)) {
      const SlotSpec* slot = spec_of(*listed);
      const bool is_closed = slot == nullptr || (!slot->rule.span && slot->rule.children.empty());
      say_list([&] { say_value(part, *listed, own); }, is_closed, slots, own.out, random);
    } else {
      say_value(part, part.name, own);
    }
  });
  if (spec != nullptr) {
    drop_needless_defaults(*spec, slots);
  }
  return slots;
}

Child TemplateSampler::say_child(const Template& part, const SlotSpec* slot, const Speaker& parent,
                                 Expansion& expansion, std::mt19937_64& random) const {
  const std::string source = source_of(part);
  const bool is_named = !source.empty() && find_named(ontology_.lists, source) == nullptr;
  if (!is_named && (!part.parts.empty() || slot == nullptr || slot->rule.children.empty())) {
    return {};
  }
  std::vector<std::pair<const DomainSpec*, std::string>> children;
  for (const DomainSpec& own : ontology_.domains) {
    for (const std::string& name : is_named ? std::vector{source} : slot->rule.children) {
      if ((parent.domain == nullptr || parent.domain == &own) &&
          of_children_.contains({own.name, name})) {
        children.emplace_back(&own, name);
      }
    }
  }
  if (children.empty() && is_named) {
    throw Error(fmt::format("{} has no template; give it one with `says`", quote(source)));
  }
  if (children.empty()) {
    return say_labelled_child(*slot, parent, expansion.out, random);
  }
  const bool is_deepest = parent.depth >= Limits::tree_depth;
  // Children grow rarer with depth, so that a list of what holds such lists comes to an end.
  if (!is_named && slot->rule.takes_words() &&
      (is_deepest || !chance(0.6 / (parent.depth * parent.depth), random))) {
    return {};
  }
  const auto& [domain, name] = pick(children, random);
  if (is_deepest) {
    expansion.out.add_verbatim(name);  // The row is drawn again.
    return Intent{name};
  }
  const Speaker speaker{domain, find_named(domain->intents, name), parent.is_quoted,
                        parent.depth + 1};
  return Intent{name, say(of_children_.at({domain->name, name}), speaker, expansion, random)};
}

Child TemplateSampler::say_labelled_child(const SlotSpec& slot, const Speaker& parent,
                                          TextBuilder& out, std::mt19937_64& random) const {
  const auto labelled = parent.intent == nullptr
                            ? holders_.end()
                            : holders_.find({parent.domain->name, parent.intent->name, slot.name});
  if (labelled == holders_.end()) {
    return {};
  }
  const Slot& holder = pick(labelled->second, random);
  return holder.child ? moved(holder, out.add_verbatim(holder.raw.value_or(holder.value))).child
                      : Child();
}

void TemplateSampler::say_list(const std::function<void()>& say_value, bool is_closed,
                               std::vector<Slot>& slots, TextBuilder& out,
                               std::mt19937_64& random) const {
  // An entry's frequency is its probability.
  constexpr std::array counts = {1, 1, 1, 2, 2, 2, 3, 3, 4, 5};
  constexpr int most_draws = 20;
  const std::size_t first = slots.size();
  int left = pick(counts, random);
  for (int draws = 0; left > 0 && draws < most_draws; ++draws) {
    const TextBuilder before = out;
    const std::size_t known = slots.size();
    if (known > first) {
      out.add(' ' + phrases_.list_gap(left == 1, is_closed, random) + ' ');
    }
    say_value();
    const std::span said = std::span(slots).subspan(first);
    if (slots.size() > known && std::ranges::count(said, said.back().value, &Slot::value) == 1) {
      --left;
    } else {
      out = before;
      slots.resize(known);
    }
  }
}

void TemplateSampler::list_parts_of_words(const std::vector<Slot>& slots, const IntentSpec& spec,
                                          Record& row) const {
  const auto is_empty = [&](const std::string& list) {
    return find_named(ontology_.lists, list)->entries.empty();
  };
  for (const Slot& slot : slots) {
    const std::vector<std::string>& lists = find_named(spec.slots, slot.name)->rule.lists;
    const auto list = std::ranges::find_if(lists, is_empty);
    if (!slot.offsets || slot.child || list == lists.end()) {
      continue;
    }
    const Offsets said = *slot.offsets;
    const Utterance tokens(row.input);
    if (const auto span = tokens.covering(said); span && tokens.offsets(*span) != said) {
      find_or_add(row.lists, *list).entries.push_back({slot.value});
    }
  }
}

void TemplateSampler::say_slot(const std::string& name, const SlotSpec* spec, bool nested,
                               Expansion& expansion, std::mt19937_64& random) const {
  const ValueRule rule = spec == nullptr ? ValueRule{.span = true} : spec->rule;
  std::vector<std::string> lists = rule.lists;
  if (lists.empty() && find_named(ontology_.lists, name) != nullptr) {
    lists.push_back(name);
  }
  // A list may be empty until a request fills it.
  std::erase_if(lists, [&](const std::string& list) {
    return find_named(ontology_.lists, list)->entries.empty();
  });
  const auto said = said_.find(name);
  const std::size_t count = lists.size() + rule.types.size();
  if (spec != nullptr && spec->condition && rule.span && phrases_.find("if_clause") != nullptr &&
      (count == 0 || chance(0.5, random))) {
    expansion.out.add_verbatim(phrases_.say("if_clause", random));
  } else if (count > 0) {
    const std::size_t which = random() % count;
    expansion.out.add_verbatim(which < lists.size()
                                   ? entry_of(lists[which], random)
                                   : value_of(rule.types[which - lists.size()], random));
  } else if (said != said_.end() && (!rule.span || nesting_ == 0 || chance(0.6, random))) {
    expansion.out.add_verbatim(pick(said->second, random));
  } else if (rule.span) {
    if (!rule.lists.empty()) {
      expansion.out.add_verbatim(names_.make_listed(random));
    } else if (nesting_ > 0 && !nested && chance(nesting_, random)) {
      expansion.out.add_verbatim(draw(pick(sources_, random), true, random).input);
    } else {
      expansion.out.add_verbatim(names_.make_free(random));
    }
  } else if (!rule.children.empty()) {
    throw Error(fmt::format("slot {} holds {}, which has no template; give it one with `says`",
                            name, join(rule.children, " or ")));
  } else {
    throw Error(fmt::format(
        "slot {0} has no list, type or labelled row to draw words from; give it some, as in "
        "{{(one|another):{0}}}, or let it take any span",
        name));
  }
}

std::string TemplateSampler::entry_of(const std::string& list, std::mt19937_64& random) const {
  const std::vector<ListEntry>& entries = find_named(ontology_.lists, list)->entries;
  if (entries.empty()) {
    throw Error(fmt::format("list {} is empty", quote(list)));
  }
  const auto& [value, synonyms] = pick(entries, random);
  const std::size_t form = random() % (synonyms.size() + 1);
  return form == 0 ? value : synonyms[form - 1];
}

std::string TemplateSampler::some_digits(std::mt19937_64& random) const {
  const bool in_words = !speller_->styles().empty() && chance(0.3, random);
  const char* const gap = pick(std::vector{"", "", " ", "-"}, random);
  const std::size_t group = 1 + (random() % 4);
  std::string said;
  for (std::size_t place = 0, count = 3 + (random() % 9); place < count; ++place) {
    const auto digit = static_cast<int>(random() % 10);
    if (place > 0) {
      said += in_words ? " " : place % group == 0 ? gap : "";
    }
    said += in_words ? speller_->spell(digit) : std::to_string(digit);
  }
  return said;
}

std::string TemplateSampler::value_of(const TypeRule& type, std::mt19937_64& random) const {
  if (type.type == ValueType::digits) {
    return some_digits(random);
  }
  const double number = draw_number(type, random);
  if (type.type == ValueType::ordinal) {
    const auto style = std::ranges::find(speller_->styles(), true, &Speller::Style::ordinal);
    if (style != speller_->styles().end()) {
      return speller_->spell(std::max(std::floor(number), 1.0), style->name);
    }
  }
  Expansion expansion(phrases_.rules(), random, [&](const Template&, Expansion& own) {
    own.out.add_verbatim(fmt::format("{}", number));
  });
  const Template* wording = phrases_.find(name_of(read_as(type.type)));
  expansion.expand(wording != nullptr ? *wording : Template{Template::Kind::slot});
  return expansion.out.text();
}

}  // namespace espalier
