#pragma once

#include <random>
#include <string>
#include <vector>

#include "espalier/ontology.h"

namespace espalier {

/// Makes up what a speaker might call a device, a room or a song, for a slot whose template gives
/// it no words. Real names often use the words of commands, as "Kitchen Light" does.
class NameGenerator {
 public:
  /// `real_words` is the share of a name's words that exist. They come from the templates of
  /// `ontology`, and from `dictionary`. `tricky` is the share of names that hold an entry or begin
  /// with a small word.
  NameGenerator(const Ontology& ontology, const std::vector<std::string>& dictionary,
                double real_words, double tricky);

  std::string make(std::mt19937_64& random) const;

  /// For a list that requests fill. It may hold another list's entry, as "Garage Door" does, since
  /// a household's own name comes before the general word.
  std::string make_listed(std::mt19937_64& random) const;

  /// For a slot that takes only any span. It may begin with a small word, as "the Beatles" does.
  std::string make_free(std::mt19937_64& random) const;

  /// The words that it may use and that the templates lack.
  const std::vector<std::string>& borrowed() const { return borrowed_; }

 private:
  bool is_tricky(std::mt19937_64& random) const;
  const std::string& real_word(bool is_last, std::mt19937_64& random) const;

  double real_words_;
  double tricky_;
  bool spaced_ = true;
  /// The templates' words, each once.
  std::vector<std::string> own_;
  /// The words that follow a slot in some template, each once.
  std::vector<std::string> followers_;
  /// The templates' words of under four letters, and what the lists' entries are called.
  std::vector<std::string> small_;
  std::vector<std::string> entries_;
  std::vector<std::string> borrowed_;
};

}  // namespace espalier
