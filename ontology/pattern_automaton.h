#pragma once

#include <re2/re2.h>
#include <bitset>
#include <map>
#include <string_view>
#include <vector>

#include "ontology/pattern_tree.h"

namespace espalier {

/// Finds every beginning of a text that a pattern matches in one pass, where RE2 takes a pass for
/// each. It is Thompson's construction.
class PatternAutomaton {
 public:
  explicit PatternAutomaton(const PatternTree& tree);
  PatternAutomaton(const PatternAutomaton&) = delete;
  PatternAutomaton& operator=(const PatternAutomaton&) = delete;

  /// For each number of bytes from none to all, whether so much of `text` matches.
  std::vector<bool> matching_lengths(std::string_view text) const;

 private:
  static constexpr int accepting = 0;

  /// A letter, an escape or a class. RE2 says which characters it takes.
  class Atom {
   public:
    explicit Atom(const std::string& source);

    bool takes(std::string_view character) const;

   private:
    RE2 compiled_;
    std::bitset<128> ascii_;
  };

  struct State {
    /// One of `atoms_`. If it is null, the state leads on without reading a character.
    const Atom* atom = nullptr;
    std::vector<int> next = {};
  };

  int add(State state);

  /// Each of these adds states that match `part` and lead to `next`, and returns the first.
  int add_repeated(const PatternTree& part, int next);
  int add_once(const PatternTree& part, int next);

  std::map<std::string, Atom> atoms_;
  std::vector<State> states_ = {State()};
  int start_;
};

}  // namespace espalier
