#include "training/augment/connectives.h"

#include <algorithm>

#include "io/strings.h"
#include "training/augment/sample.h"

namespace espalier {
namespace {

/// Choices with a | between them. One that is there twice is twice as likely.
using Choices = std::string_view;

// bench/joins.py tests on connectives that training never makes. Keep its own out of these.
constexpr Choices marks = "|||||,|,|,|.|;";
constexpr Choices common = "and|and|and|and|and then|and then|then|and also|also";
constexpr Choices rarer =
    "plus|next|but|but also|but first|so|oh|oh and|ok|okay and|now|and now|and next|and later|"
    "after that|and after that|after which|after this|afterwards|and afterwards|before that|"
    "and before that|finally|and finally|lastly|secondly|subsequently|moreover|likewise|similarly|"
    "separately|simultaneously|incidentally|otherwise|anyway|actually|too|and please|um|uh and|"
    "in addition|in the meantime|at the same time|by the way|one more thing|another thing|"
    "and one last thing|while you're at it|and while you are there|when you're finished|"
    "when that's over|if you can|if possible|apart from that|other than that|along with|"
    "along with that|together with|in addition to|not to mention|and not only that|what's more|"
    "following that|right after|as soon as you can|and in turn|for another thing|thanks and";
constexpr Choices fillers =
    "a|about|after|again|all|along|also|and|are|as|at|be|been|but|by|else|even|first|for|from|has|"
    "if|in|is|it|just|last|more|much|next|not|of|oh|on|only|or|over|same|so|still|that|that|the|"
    "then|there|thing|this|to|too|was|way|when|which|while|with|yet";
constexpr Choices chinese =
    "，|，|，|然后|然后|再|再|并且|并且|并|还有|同时|另外|顺便|接着|以及|和|然后再|再帮我|，然后";

std::string one_of(Choices choices, std::mt19937_64& random) {
  return std::string(pick(split(choices, '|'), random));
}

/// One that no vocabulary has.
std::string made_up_word(std::mt19937_64& random) {
  std::string word;
  for (auto syllables = 2 + (random() % 3); syllables > 0; --syllables) {
    word += pick(std::string_view("bcdfghlmnprstvw"), random);
    word += pick(std::string_view("aeiou"), random);
  }
  return word + one_of("|||ly|ly|er|ed|ing|s", random);
}

std::string babble(std::mt19937_64& random) {
  std::vector<std::string> words(1 + (random() % 4));
  std::ranges::generate(
      words, [&] { return chance(0.25, random) ? made_up_word(random) : one_of(fillers, random); });
  return join(words, " ");
}

std::string in_english(std::mt19937_64& random) {
  if (chance(0.25, random)) {
    return " ";
  }
  const std::string mark = one_of(marks, random);
  if (chance(0.15, random)) {
    return mark + ' ';
  }
  const std::string words = chance(0.35, random)   ? one_of(common, random)
                            : chance(0.55, random) ? one_of(rarer, random)
                                                   : babble(random);
  return mark + ' ' + words + (chance(0.1, random) ? ", " : " ");
}

/// U+4000 to U+9FFF, which is nearly all Han characters in use.
bool leads_han(char byte) {
  return static_cast<unsigned char>(byte) >= 0xE4 && static_cast<unsigned char>(byte) <= 0xE9;
}

}  // namespace

std::string connective(std::string_view before, std::string_view after, std::mt19937_64& random) {
  if (std::ranges::none_of(after, leads_han)) {
    return in_english(random);
  }
  if (chance(0.35, random)) {
    return one_of(chinese, random);
  }
  // With nothing between them, two runs of letters or digits would become one token.
  const bool ends_in_han = before.size() >= 3 && leads_han(before[before.size() - 3]);
  return ends_in_han ? "" : " ";
}

}  // namespace espalier
