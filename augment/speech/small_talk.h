#pragma once

#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "augment/speech/real_rows.h"

namespace espalier {

/// Greetings, remarks and other talk that asks for nothing, unless the real rows give it an intent.
class SmallTalk {
 public:
  /// `real` must outlive it.
  explicit SmallTalk(const RealRows& real);

  /// Nothing if what was drawn begins as a request does.
  std::optional<std::string> say(std::mt19937_64& random) const;

 private:
  bool begins_as_a_request(const std::string& text, std::size_t words) const;

  const RealRows& real_;
  /// The first two words of each row that has an intent, and its first three.
  std::set<std::string> openings_;
  /// The alternatives of the rule `small_talk` that no intent is about.
  std::vector<const Template*> topics_;
};

}  // namespace espalier
