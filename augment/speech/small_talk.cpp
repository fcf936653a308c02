#include "augment/speech/small_talk.h"

#include <algorithm>

#include "augment/sample.h"

namespace espalier {
namespace {

/// The sentences of a topic that are compared with the rows.
constexpr int samples_per_topic = 200;

std::string opening_of(std::span<const SpokenWord> words, std::size_t count) {
  return key_of(words.first(std::min(count, words.size())));
}

}  // namespace

SmallTalk::SmallTalk(const RealRows& real) : real_(real) {
  for (const Sentence& sentence : real.sentences()) {
    const std::vector<SpokenWord> words = spoken_words(sentence.record.input);
    openings_.insert({opening_of(words, 2), opening_of(words, 3)});
    // "Hello there" and "thanks a lot" claim "hello" and "thanks".
    if (words.size() <= 3 && sentence.intent().slots.empty()) {
      openings_.insert(opening_of(words, 1));
    }
  }
  const Template* talk = real.phrases().find("small_talk");
  std::mt19937_64 random(openings_.size());
  for (const Template& topic : talk == nullptr ? std::span<const Template>() : talk->parts) {
    bool claimed = false;
    for (int left = samples_per_topic; left > 0 && !claimed; --left) {
      claimed = begins_as_a_request(real.phrases().say(topic, random), 3);
    }
    if (!claimed) {
      topics_.push_back(&topic);
    }
  }
}

bool SmallTalk::begins_as_a_request(const std::string& text, std::size_t words) const {
  return openings_.contains(opening_of(spoken_words(text), words));
}

std::optional<std::string> SmallTalk::say(std::mt19937_64& random) const {
  const Phrases& phrases = real_.phrases();
  const std::string text = !topics_.empty() && chance(0.5, random)
                               ? phrases.say(*pick(topics_, random), random)
                               : phrases.say("chatter", random, real_.things(random));
  return text.empty() || begins_as_a_request(text, 2) ? std::nullopt : std::optional(text);
}

}  // namespace espalier
