#include "engine/word_account.h"

#include <unicode/uchar.h>
#include <algorithm>

#include "io/strings.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// In tokens, of a neutral phrase or a repair.
constexpr int longest_phrase = 8;

bool is_punctuation(std::string_view token) {
  std::size_t at = 0;
  return u_ispunct(next_code_point(token, at));
}

bool is_capital(std::string_view text) {
  std::size_t at = 0;
  return u_isupper(next_code_point(text, at));
}

/// How many values of `clause` could belong to the repeated slot that ends just before them.
int open_scopes(const Clause& clause, const Automaton& automaton) {
  const auto could_go_on = [&](const Filling& before, const Filling& value) {
    const int gap = value.span.first - before.span.last - 1;
    if (before.implied || value.implied || before.slot == value.slot || gap < 0 || gap > 1) {
      return false;
    }
    const Field& field = *automaton.find_field(clause.intent, before.slot);
    const Match* match = automaton.find_match(field, value.span.first, value.span.last);
    return field.repeated && match != nullptr && match->kind == MatchKind::list && !match->similar;
  };
  return static_cast<int>(std::ranges::count_if(clause.fillings, [&](const Filling& value) {
    return std::ranges::any_of(clause.fillings,
                               [&](const Filling& before) { return could_go_on(before, value); });
  }));
}

}  // namespace

WordAccountant::WordAccountant(const ModelInfo& info) {
  const KnownWords& known = info.known_words;
  if (known.of_intents.empty()) {
    return;
  }
  entries_.reserve(2 * info.words.size());
  for (const std::string& word : info.words) {
    entries_[word].is_in_vocabulary = true;
  }
  for (const DomainSpec& domain : info.ontology.domains) {
    const auto intents = known.of_intents.find(domain.name);
    for (const IntentSpec& intent : domain.intents) {
      const IntentId id{static_cast<int>(explains_all_.size())};
      explains_all_.push_back(intents == known.of_intents.end() ||
                              !intents->second.contains(intent.name));
      if (!explains_all_.back()) {
        for (const std::string_view word : split(intents->second.at(intent.name), ' ')) {
          entries_[word].intents.push_back(id);
        }
      }
    }
  }
  for (const std::string_view word : split(known.of_values, ' ')) {
    entries_[word].is_of_values = true;
  }
  for (const std::string_view word : split(known.general, ' ')) {
    entries_[word].is_general = true;
  }
  for (const auto& [phrases, flag] :
       {std::pair(&known.neutral, &Entry::is_neutral), std::pair(&known.repairs, &Entry::is_repair),
        std::pair(&known.denials, &Entry::is_denial)}) {
    for (const std::string& phrase : *phrases) {
      entries_[phrase].*flag = true;
      phrases_.add(phrase);
    }
  }
  const std::vector<std::string_view> pairs = split(known.similar, ' ');
  for (const std::string_view word : pairs) {
    entries_[word];
  }
  // No entry is added or moved from here on.
  for (std::size_t at = 0; at + 1 < pairs.size(); at += 2) {
    entries_[pairs[at]].similar = find(pairs[at + 1]);
  }
}

const WordAccountant::Entry* WordAccountant::find(std::string_view folded) const {
  const auto found = entries_.find(folded);
  return found == entries_.end() ? nullptr : &found->second;
}

bool WordAccountant::asks_for(const Entry* entry, std::span<const Clause> clauses) const {
  return std::ranges::any_of(clauses, [&](const Clause& clause) {
    return explains_all_[number(clause.intent)] ||
           (entry != nullptr && std::ranges::binary_search(entry->intents, clause.intent));
  });
}

bool WordAccountant::is_any_repeated(std::span<const Entry* const> words,
                                     std::span<const Clause> clauses) const {
  return std::ranges::any_of(words, [&](const Entry* word) {
    const auto times = std::ranges::count(words, word);
    return times > 1 && times > std::ranges::count_if(clauses, [&](const Clause& clause) {
                          return asks_for(word, {&clause, 1});
                        });
  });
}

bool WordAccountant::is_in_phrase(const Utterance& utterance, int token, bool Entry::* flag) const {
  for (int first = token; first >= std::max(0, token - longest_phrase + 1); --first) {
    for (int last = token; last < std::min(utterance.size(), first + longest_phrase); ++last) {
      const std::string_view words = utterance.folded({first, last});
      if (!phrases_.may_begin_with(words)) {
        break;
      }
      if (const Entry* entry = find(words); entry && entry->*flag) {
        return true;
      }
    }
  }
  return false;
}

void WordAccountant::account_for_values(std::span<const Clause> clauses, const Grammar& grammar,
                                        const Utterance& utterance, const SpanTable& spans,
                                        std::vector<Role>& roles, Doubts& doubts) const {
  const Automaton automaton = grammar.automaton(spans);
  for (const Clause& clause : clauses) {
    doubts[number(Doubt::open_scope)] += open_scopes(clause, automaton);
    for (const auto& [implied, span, slot, value] : clause.fillings) {
      const Field& field = *automaton.find_field(clause.intent, slot);
      // Where a slot takes the words only for its child, that must account for them.
      if (implied || !automaton.takes(field, span.first, span.last)) {
        continue;
      }
      const bool is_free = automaton.find_match(field, span.first, span.last) == nullptr;
      doubts[number(Doubt::unlisted_value)] += is_free && grammar.rules().can_match(field.rule);
      for (int token = span.first; token <= span.last; ++token) {
        if (std::exchange(roles[token], Role::in_value) != Role::in_value && is_free) {
          const Entry* entry = find(utterance.folded({token, token}));
          doubts[number(Doubt::new_word_in_value)] += entry == nullptr || !entry->is_of_values;
        }
      }
    }
  }
}

int WordAccountant::count_cut_names(std::span<const Clause> clauses, const Grammar& grammar,
                                    const Utterance& utterance, const SpanTable& spans,
                                    const std::vector<Role>& roles) const {
  const auto goes_on = [&](int next) {
    const Entry* entry = find(utterance.folded({next, next}));
    const bool is_strange = entry == nullptr || (entry->intents.empty() && !entry->is_general);
    return !spans.has_match_at(next) &&
           (roles[next] == Role::open || (is_strange && is_capital(utterance.text({next, next}))) ||
            (entry == nullptr && !is_punctuation(utterance.folded({next, next}))));
  };
  // Where only Omar is listed, "Omar Novak" is most likely he.
  const auto has_namesakes = [&](const Match& match) {
    const std::string& name = grammar.rules().text_of(match.value, spans);
    const auto is_in = [&](const CompiledLists* lists) {
      return lists != nullptr && lists->similar() != nullptr &&
             lists->similar()->has_longer(fold(name));
    };
    return is_in(spans.overlay.get()) || (is_capital(name) && is_in(&grammar.rules().lists()));
  };
  const Automaton automaton = grammar.automaton(spans);
  int count = 0;
  for (const Clause& clause : clauses) {
    for (const auto& [implied, span, slot, value] : clause.fillings) {
      const Match* match = implied || span.last + 1 == utterance.size()
                               ? nullptr
                               : automaton.find_match(*automaton.find_field(clause.intent, slot),
                                                      span.first, span.last);
      count += match != nullptr && match->value != ValueId::none && goes_on(span.last + 1) &&
               has_namesakes(*match);
    }
  }
  return count;
}

Doubts WordAccountant::doubts_about_nothing(const Utterance& utterance,
                                            const SpanTable& spans) const {
  Doubts doubts = {};
  for (int token = 0; token < utterance.size(); ++token) {
    const std::string_view word = utterance.folded({token, token});
    const Entry* entry = find(word);
    if (entry != nullptr && (entry->is_denial || (entry->is_repair && token > 0))) {
      return {};
    }
    const bool is_new = entry == nullptr || !entry->is_in_vocabulary;
    doubts[number(Doubt::unexplained_word)] += is_new && !is_punctuation(word);
    doubts[number(Doubt::unused_value)] += spans.has_match_at(token);
    const Entry* own = entry != nullptr && entry->intents.empty() && entry->similar != nullptr
                           ? entry->similar
                           : entry;
    doubts[number(Doubt::topic_word)] +=
        own != nullptr && !own->is_general && !own->intents.empty();
  }
  return doubts;
}

std::vector<UnexplainedWords> WordAccountant::runs_of(const std::vector<Role>& roles,
                                                      const Utterance& utterance) {
  // A few small words between two that are unexplained are most likely of the same clause.
  constexpr int widest_gap = 2;
  std::vector<TokenSpan> runs;
  bool may_go_on = false;
  for (int token = 0; token < utterance.size(); ++token) {
    if (roles[token] == Role::open) {
      if (!may_go_on || token - runs.back().last - 1 > widest_gap) {
        runs.push_back({token, token});
      }
      runs.back().last = token;
    }
    may_go_on = roles[token] == Role::open || (may_go_on && roles[token] != Role::in_value);
  }
  std::vector<UnexplainedWords> all;
  all.reserve(runs.size());
  for (const TokenSpan run : runs) {
    all.push_back({std::string(utterance.text(run)), utterance.offsets(run)});
  }
  return all;
}

WordAccount WordAccountant::account(std::span<const Clause> clauses, const Grammar& grammar,
                                    const Utterance& utterance, const SpanTable& spans) const {
  if (entries_.empty()) {
    return {};
  }
  if (clauses.empty()) {
    return {{}, doubts_about_nothing(utterance, spans)};
  }
  Doubts doubts = {};
  std::vector<Role> roles(utterance.size(), Role::open);
  account_for_values(clauses, grammar, utterance, spans, roles, doubts);

  bool any_open = false;
  std::vector<const Entry*> asking;
  for (int token = 0; token < utterance.size(); ++token) {
    if (roles[token] != Role::open) {
      continue;
    }
    const std::string_view word = utterance.folded({token, token});
    const Entry* entry = find(word);
    const bool asks = asks_for(entry, clauses);
    if (asks && entry != nullptr && !entry->is_general) {
      asking.push_back(entry);
    }
    if (asks || is_punctuation(word) || is_in_phrase(utterance, token, &Entry::is_neutral)) {
      roles[token] = Role::explained;
    } else if (entry != nullptr && asks_for(entry->similar, clauses) &&
               !spans.has_match_at(token)) {
      roles[token] = Role::explained;
      ++doubts[number(Doubt::similar_word)];
    } else {
      any_open = true;
    }
  }
  doubts[number(Doubt::repeated_word)] = is_any_repeated(asking, clauses);
  if (any_open) {
    account_for_the_rest(utterance, spans, roles, doubts);
  }
  doubts[number(Doubt::cut_name)] = count_cut_names(clauses, grammar, utterance, spans, roles);
  return {any_open ? runs_of(roles, utterance) : std::vector<UnexplainedWords>(), doubts};
}

void WordAccountant::account_for_the_rest(const Utterance& utterance, const SpanTable& spans,
                                          std::vector<Role>& roles, Doubts& doubts) const {
  int last_repair = 0;
  int first_denial = utterance.size();
  for (int token = 0; token < utterance.size(); ++token) {
    if (roles[token] == Role::in_value) {
      continue;
    }
    if (is_in_phrase(utterance, token, &Entry::is_repair)) {
      roles[token] = Role::explained;
      last_repair = token;
    }
    if (is_in_phrase(utterance, token, &Entry::is_denial)) {
      roles[token] = Role::explained;
      first_denial = std::min(first_denial, token);
    }
  }
  doubts[number(Doubt::repair)] = last_repair > 0 || first_denial < utterance.size();
  for (int token = 0; token < utterance.size(); ++token) {
    if (roles[token] != Role::open) {
      continue;
    }
    const Entry* entry = find(utterance.folded({token, token}));
    const bool is_value = spans.has_match_at(token);
    const bool is_of_a_request =
        entry != nullptr && (entry->is_of_values || !entry->intents.empty());
    if ((token < last_repair || token > first_denial) && (is_value || is_of_a_request)) {
      roles[token] = Role::explained;
    } else {
      ++doubts[number(Doubt::unexplained_word)];
      doubts[number(Doubt::unused_value)] += is_value;
    }
  }
}

}  // namespace espalier
