#include "augment/name_generator.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <set>

#include "augment/expand.h"
#include "augment/sample.h"
#include "io/unicode.h"
#include "ontology/narrow.h"
#include "text/utterance.h"

namespace espalier {
namespace {

std::int32_t first_code_point(std::string_view word) {
  std::size_t at = 0;
  return next_code_point(word, at);
}

/// Calls `visit` with each word of a few sentences of `text`, and whether a slot comes before it.
void for_each_word(const std::string& text, const TemplateRules& rules, const auto& visit) {
  constexpr int sentences = 8;
  const Template sentence = Template::parse(text);
  std::mt19937_64 random(text.size());
  for (int left = sentences; left > 0; --left) {
    Expansion expansion(rules, random, [](const Template& part, Expansion& own) {
      if (!part.parts.empty()) {
        own.expand(part.parts.front());
      } else if (part.kind == Template::Kind::slot) {
        own.out.add(" * ");
      }
    });
    expansion.expand(sentence);
    const Utterance words(expansion.out.text());
    for (int at = 0; at < words.size(); ++at) {
      if (const std::string_view word = words.folded({at, at}); u_isalpha(first_code_point(word))) {
        visit(std::string(word), at > 0 && words.folded({at - 1, at - 1}) == "*");
      }
    }
  }
}

std::vector<std::string> han_characters() {
  std::vector<std::string> all;
  for (UChar32 character = 0x4E00; character <= 0x9FA5; ++character) {
    append_code_point(all.emplace_back(), character);
  }
  return all;
}

}  // namespace

NameGenerator::NameGenerator(const Ontology& ontology, const std::vector<std::string>& dictionary,
                             double real_words, double tricky)
    : real_words_(real_words), tricky_(tricky) {
  if (real_words == 0) {
    return;
  }
  TemplateRules rules;
  compile_rules(ontology.rules, rules);
  std::set<std::string> own;
  std::set<std::string> followers;
  for (const IntentSpec& intent : every_intent(ontology)) {
    for (const std::string& text : intent.templates) {
      for_each_word(text, rules, [&](const std::string& word, bool follows_slot) {
        own.insert(word);
        if (follows_slot) {
          followers.insert(word);
        }
      });
    }
  }
  own_.assign(own.begin(), own.end());
  followers_.assign(followers.begin(), followers.end());
  const auto unspaced = std::ranges::count_if(own_, is_unspaced, first_code_point);
  spaced_ = 2 * unspaced <= std::ssize(own_);
  // Few names are made of words such as "on" and "the".
  const auto is_small = [&](const std::string& word) { return spaced_ && word.size() < 4; };
  std::ranges::copy_if(own_, std::back_inserter(small_), is_small);
  std::erase_if(own_, is_small);
  for (const ValueList& list : ontology.lists) {
    for (const auto& [value, synonyms] : list.entries) {
      entries_.insert(entries_.end(), synonyms.begin(), synonyms.end());
      entries_.push_back(synonyms.empty() ? value : synonyms.front());
    }
  }
  borrowed_ = spaced_ ? dictionary : han_characters();
  std::erase_if(borrowed_, [&](const std::string& word) { return own.contains(word); });
}

const std::string& NameGenerator::real_word(bool is_last, std::mt19937_64& random) const {
  if (is_last && !followers_.empty() && chance(0.4, random)) {
    return pick(followers_, random);
  }
  return pick(spaced_ && !borrowed_.empty() && chance(0.7, random) ? borrowed_ : own_, random);
}

bool NameGenerator::is_tricky(std::mt19937_64& random) const {
  // No number is drawn for a share of 0, so that a stored checkpoint gets the rows that it had.
  return tricky_ > 0 && chance(tricky_, random);
}

std::string NameGenerator::make_listed(std::mt19937_64& random) const {
  if (entries_.empty() || !is_tricky(random)) {
    return make(random);
  }
  const std::string& entry = pick(entries_, random);
  return own_.empty() || chance(0.5, random)
             ? entry
             : real_word(false, random) + (spaced_ ? " " : "") + entry;
}

std::string NameGenerator::make_free(std::mt19937_64& random) const {
  const std::string name = make(random);
  return !small_.empty() && is_tricky(random) ? pick(small_, random) + ' ' + name : name;
}

std::string NameGenerator::make(std::mt19937_64& random) const {
  const auto count = (spaced_ ? 1 : 2) + (random() % 3);
  std::string name;
  for (auto left = count; left > 0; --left) {
    if (!own_.empty() && chance(real_words_, random)) {
      name += real_word(left == 1 && count > 1, random);
    } else {
      name += spaced_ ? made_up_word(random) : pick(borrowed_, random);
    }
    name += spaced_ && left > 1 ? " " : "";
  }
  return name;
}

}  // namespace espalier
