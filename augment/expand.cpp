#include "augment/expand.h"

#include <fmt/format.h>
#include <array>
#include <utility>

#include "augment/sample.h"

namespace espalier {

void compile_rules(const std::vector<TemplateRule>& rules, TemplateRules& compiled) {
  for (const auto& [name, templates] : rules) {
    Template& choice = compiled[name] = {Template::Kind::choice};
    std::ranges::transform(templates, std::back_inserter(choice.parts), Template::parse);
  }
}

void Expansion::expand(const Template& sentence) {
  count_template_part(parts_);
  switch (sentence.kind) {
    case Template::Kind::text:
      out.add(sentence.name);
      break;
    case Template::Kind::sequence:
      for (const Template& part : sentence.parts) {
        expand(part);
      }
      break;
    case Template::Kind::choice:
      expand(pick(sentence.parts, random_));
      break;
    case Template::Kind::permutation:
      for (const std::size_t place : shuffled_places(sentence.parts.size(), random_)) {
        out.add(" ");
        expand(sentence.parts[place]);
        out.add(" ");
      }
      break;
    case Template::Kind::rule:
      expand(rules_.at(sentence.name));
      break;
    case Template::Kind::range: {
      const double steps =
          std::min(((sentence.most - sentence.least) / sentence.step) + 1e-9, 1e15);
      const auto taken = random_() % (static_cast<std::uint64_t>(steps) + 1);
      out.add_verbatim(
          fmt::format("{:.15g}", sentence.least + (static_cast<double>(taken) * sentence.step)));
      break;
    }
    case Template::Kind::list:
    case Template::Kind::slot:
    case Template::Kind::implied:
      (other_fill_ != nullptr ? *other_fill_ : fill_)(sentence, *this);
      break;
  }
}

void Expansion::expand(const Template& sentence, const Fill& fill) {
  const Fill* const outer = std::exchange(other_fill_, &fill);
  expand(sentence);
  other_fill_ = outer;
}

std::string made_up_word(std::mt19937_64& random) {
  constexpr std::array endings = {"", "", "", "ly", "ly", "er", "ed", "ing", "s", "n", "e", "t"};
  std::string word;
  for (auto syllables = 2 + (random() % 3); syllables > 0; --syllables) {
    word += pick(std::string_view("bcdfghlmnprstvw"), random);
    word += pick(std::string_view("aeiou"), random);
  }
  return word + pick(endings, random);
}

}  // namespace espalier
