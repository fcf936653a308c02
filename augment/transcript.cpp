#include "augment/transcript.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "augment/edit.h"
#include "augment/sample.h"
#include "grammar/each_slot.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

/// Changes to a text, last first, so that making one does not move the rest.
using Edits = std::map<Offsets, std::string, std::greater<>>;

bool is_in_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

SpeechStyle::SpeechStyle(const Ontology& ontology, const std::string& language)
    : rules_(ontology),
      reader_(ValueReader::of(language)),
      speller_(std::make_shared<Speller>(language)),
      english_(base_language(language) == "en") {}

void SpeechStyle::redraw_numbers(Record& record, std::mt19937_64& random) const {
  const Utterance text(record.input);
  const SpokenNumbers numbers = reader_.numbers(text);
  Edits edits;
  for_each_slot(record.frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
    for (const values::SpokenNumber& number : numbers.all) {
      const Offsets offsets = text.offsets(number.span);
      if (number.ordinal || !slot.offsets || offsets.start < slot.offsets->start ||
          offsets.end > slot.offsets->end || !is_free(record.frame, offsets)) {
        continue;
      }
      const std::optional<TokenSpan> span = text.covering(*slot.offsets);
      const TypeRule* type =
          span ? reader_.type_of(rules_.of(domain, intent, slot).types, text, numbers, *span)
               : nullptr;
      if (type != nullptr &&
          (read_as(type->type) == ValueType::number || type->type == ValueType::percent)) {
        edits[offsets] = fmt::format("{}", draw_number(*type, random));
      }
    }
  });
  for (const auto& [offsets, digits] : edits) {
    replace(record, offsets, digits);
  }
}

std::string SpeechStyle::words_for(const values::SpokenNumber& number, const Utterance& text,
                                   std::mt19937_64& random) const {
  const auto style = std::ranges::find(speller_->styles(), true, &Speller::Style::ordinal);
  if (number.ordinal) {
    return style == speller_->styles().end() ? "" : speller_->spell(number.value, style->name);
  }
  const double whole = std::trunc(number.value);
  if (english_ && number.value - whole == 0.5 && whole > 0 && chance(0.5, random)) {
    const std::string_view digits = text.folded({number.span.first, number.span.first});
    return (chance(0.3, random) ? std::string(digits) : speller_->spell(whole)) + " and a half";
  }
  return speller_->spell(number.value);
}

void SpeechStyle::transcribe(Record& record, std::mt19937_64& random) const {
  if (speller_->styles().empty()) {
    return;
  }
  const Utterance text(record.input);
  const auto token = [&](int at) {
    return at < 0 || at >= text.size() ? "" : text.folded({at, at});
  };
  const SpokenNumbers numbers = reader_.numbers(text);
  const bool hyphens = chance(0.2, random);
  Edits edits;
  const auto say = [&](TokenSpan span, std::string words) {
    if (!hyphens) {
      std::ranges::replace(words, '-', ' ');
    }
    // Beside Han characters, the spaces mean nothing.
    edits[text.offsets(span)] = ' ' + words + ' ';
  };
  auto number = numbers.all.begin();
  for (int at = 0; at < text.size(); ++at) {
    number = std::find_if(number, numbers.all.end(),
                          [&](const values::SpokenNumber& next) { return next.span.first >= at; });
    const bool is_clock = is_in_digits(token(at)) && token(at).size() <= 2 &&
                          token(at + 1) == ":" && is_in_digits(token(at + 2)) &&
                          token(at + 2).size() == 2;
    if (is_clock && english_) {
      const int minutes = std::stoi(std::string(token(at + 2)));
      const std::string after_hour = minutes == 0
                                         ? (chance(0.3, random) ? "o'clock" : "")
                                         : (minutes < 10 ? "oh " : "") + speller_->spell(minutes);
      say({at, at + 2}, speller_->spell(std::stoi(std::string(token(at)))) + ' ' + after_hour);
    }
    if (is_clock) {
      at += 2;
    } else if (number != numbers.all.end() && number->span.first == at) {
      if (is_in_digits(token(at)) || is_in_digits(token(number->span.last))) {
        if (const std::string words = words_for(*number, text, random); !words.empty()) {
          say(number->span, words);
        }
      }
      at = number->span.last;
    } else if (token(at) == "%" && english_) {
      say({at, at}, "percent");
    } else if (token(at).size() == 1 &&
               std::string_view(".,?!;:\"-").find(token(at)) != std::string_view::npos) {
      // "p.m." becomes "pm", or now and then "p m".
      edits[text.offsets({at, at})] =
          token(at) == "." && token(at + 1) == "m" && !hyphens ? "" : " ";
    }
  }
  for (const auto& [offsets, words] : edits) {
    if (is_free(record.frame, offsets)) {
      splice(record, offsets, words);
    }
  }
  tidy_spaces(record);
}

}  // namespace espalier
