#include "augment/speech/dresser.h"

#include <algorithm>
#include <unordered_map>

#include "augment/edit.h"
#include "augment/sample.h"
#include "augment/text_builder.h"
#include "io/unicode.h"

namespace espalier {
namespace {

// The shares of all rows.
constexpr double with_lead_in = 0.12;
constexpr double with_courtesy = 0.12;
constexpr double with_call = 0.15;

Offsets closing_of(const Record& row) {
  const int length = count_code_points(row.input);
  return {std::min(unclosed_length(row), length), length};
}

/// A name stands at either end of a row, and hardly anywhere else.
std::vector<std::string> names_called_out_of_scope(const std::vector<Record>& rows) {
  struct Places {
    int first = 0;
    int last = 0;
    int between = 0;
    bool in_scope = false;
  };
  std::map<std::string, Places> all;
  for (const Record& row : rows) {
    const std::vector<SpokenWord> words = spoken_words(row.input);
    for (const SpokenWord& word : words) {
      Places& own = all[word.key];
      ++(&word == &words.front() ? own.first : &word == &words.back() ? own.last : own.between);
      own.in_scope |= !row.frame.empty();
    }
  }
  std::vector<std::string> names;
  for (const auto& [word, places] : all) {
    if (!places.in_scope && places.last > 0 && places.first >= std::max(3, 2 * places.between)) {
      names.push_back(word);
    }
  }
  return names;
}

}  // namespace

Dresser::Dresser(const std::vector<Record>& located, RealRows& real)
    : real_(real), names_(names_called_out_of_scope(located)) {
  // By a row's key, its closing marks and its first intent.
  std::unordered_map<std::string, std::pair<std::string, std::string>> seen;
  for (const Record& row : located) {
    const std::string key = key_of(spoken_words(row.input));
    const std::string& marks = closing_marks_.emplace_back(text_at(row.input, closing_of(row)));
    const std::string intent = row.frame.empty() ? "" : row.frame.domains[0].intents[0].name;
    if (!intent.empty()) {
      requests_.insert(key);
    }
    const auto& [first_marks, first_intent] = seen.try_emplace(key, marks, intent).first->second;
    if (marks != first_marks && intent != first_intent) {
      told_by_marks_.insert(key);
    }
  }
}

Record Dresser::dress(Record row, const AugmentConfig& config, std::mt19937_64& random) {
  const auto is_due = [&](double share) { return chance(config.speech * share, random); };
  if (!told_by_marks_.empty() && told_by_marks_.contains(key_of(spoken_words(row.input)))) {
    return row;
  }
  for (const RowSource kind : {RowSource::disfluency, RowSource::aside}) {
    if (is_due(config.speech_shares.at(kind)) && reword(row, name_of(kind), random) &&
        row.source <= RowSource::spoken) {
      row.source = kind;
    }
  }
  if (is_due(with_lead_in)) {
    lead_in(row, random);
  }
  if (is_due(with_courtesy)) {
    reword(row, "courtesy", random);
  }
  row.dressing = politeness_of(row);
  if (is_due(with_call)) {
    call_out(row, random);
  }
  close(row, random);
  return row;
}

Dressing Dresser::politeness_of(const Record& row) const {
  const Sentence sentence(row);
  WordRange rest{0, sentence.size()};
  // "No thanks" and "hello there" may be requests of their own, and not ways to say a shorter one.
  const auto is_spare = [&](WordRange words) {
    return words.size() > 0 && rest.size() - words.size() > 1 &&
           !has_slot_at(row.frame, sentence.offsets(words)) &&
           !requests_.contains(key_of(sentence[words]));
  };
  const Lexicon& lexicon = real_.lexicon();
  const auto opening = [&] {
    return WordRange{rest.first, rest.first + lexicon.salutation.at_start_of(sentence[rest])};
  };
  const auto closing = [&] {
    return WordRange{rest.past - lexicon.sign_off.at_end_of(sentence[rest]), rest.past};
  };
  while (is_spare(opening())) {
    rest.first = opening().past;
  }
  while (is_spare(closing())) {
    rest.past = closing().first;
  }
  return {rest.first, sentence.size() - rest.past};
}

void Dresser::call_out(Record& row, std::mt19937_64& random) {
  const std::optional<Placements> placed = reword(row, "call", random);
  if (!placed || !placed->contains("request") || !row.dressing) {
    return;
  }
  const Offsets request = placed->at("request");
  for (const SpokenWord& word : spoken_words(row.input)) {
    row.dressing->before += word.offsets.end <= request.start ? 1 : 0;
    row.dressing->after += word.offsets.start >= request.end ? 1 : 0;
  }
}

std::optional<Placements> Dresser::reword(Record& row, std::string_view rule,
                                          std::mt19937_64& random) {
  const Template* wording = real_.phrases().find(rule);
  const Sentence plain(row);
  if (wording == nullptr || plain.size() == 0) {
    return std::nullopt;
  }
  Plan plan = {in_words(plain, true)};
  if (const int cut = 1 + static_cast<int>(random() % plain.size()); plain.can_cut(cut)) {
    plan.front().ranges.insert({{"before", {0, cut}}, {"after", {cut, plain.size()}}});
    plan.push_back({&plain, {{"echo", {cut - 1, cut}}}});
  }
  const WordSource any_name = [&] {
    return names_.empty() ? real_.phrases().say("first_name", random) : pick(names_, random);
  };
  std::optional<SyntheticRow> made = realize(
      plan, *wording, real_.lexicon(), rule == "call" ? any_name : real_.things(random), random);
  if (!made || changes_meaning(plain, *made, rule)) {
    return std::nullopt;
  }
  row.input = std::move(made->record.input);
  row.frame = std::move(made->record.frame);
  return std::move(made->placements);
}

bool Dresser::changes_meaning(const Sentence& plain, const SyntheticRow& made,
                              std::string_view rule) {
  // Only a short phrase is likely to be a value or a request in the real rows.
  constexpr std::ptrdiff_t longest_phrase = 4;
  const std::string key = key_of(spoken_words(made.record.input));
  if (requests_.contains(made.phrase) || real_.has(key)) {
    return true;
  }
  if (plain.record.frame.empty() || key.ends_with(key_of(plain.words)) || rule == "disfluency") {
    return false;
  }
  return real_.is_open_ended(plain) ||
         (rule == "aside" && std::ranges::count(made.phrase, ' ') < longest_phrase &&
          real_.has_within(plain, made.phrase));
}

void Dresser::lead_in(Record& row, std::mt19937_64& random) const {
  const Lexicon& lexicon = real_.lexicon();
  const std::vector<SpokenWord> words = spoken_words(row.input);
  const std::string phrase = real_.phrases().say("lead_in", random);
  if (phrase.empty() || lexicon.lead_in.at_start_of(words) > 0 ||
      lexicon.question_start.at_start_of(words) > 0 || requests_.contains(fold(phrase))) {
    return;
  }
  TextBuilder text;
  text.add(phrase + ' ');
  const int shift = text.add_verbatim(row.input).start;
  row.input = text.text();
  shift_slots(row.frame, shift);
}

void Dresser::close(Record& row, std::mt19937_64& random) const {
  if (real_.phrases().find("closing_mark") != nullptr && !closing_marks_.empty()) {
    row.input = text_at(row.input, {0, closing_of(row).start}) +
                (chance(0.5, random) ? pick(closing_marks_, random)
                                     : real_.phrases().say("closing_mark", random));
  }
}

Offsets undressed(const Record& row) {
  const std::vector<SpokenWord> words = spoken_words(row.input);
  if (!row.dressing || row.dressing->before + row.dressing->after >= std::ssize(words)) {
    return {0, count_code_points(row.input)};
  }
  const int end = words[words.size() - 1 - row.dressing->after].offsets.end;
  return {words[row.dressing->before].offsets.start,
          unclosed_length({text_at(row.input, {0, end}), row.frame})};
}

}  // namespace espalier
