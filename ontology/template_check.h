#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "ontology/syntax.h"
#include "ontology/template.h"

namespace espalier {

/// Throws syntax::Fault, at its place in the file that has `word`.
Template read_template(const syntax::Word& word);

/// Checks that a file's templates name only rules, lists and slots that exist. Each function throws
/// syntax::Fault.
class TemplateChecker {
 public:
  /// Checks `rules`, which may also use those that are `inherited`. `ontology` must outlive it.
  TemplateChecker(const std::vector<syntax::Rule>& rules, const Ontology& ontology,
                  const TemplateRules& inherited = {});

  void check(const std::vector<syntax::Word>& templates, const IntentSpec& intent);

  /// Those that are out of scope may take words from any list or slot that has one of `names`.
  void check_out_of_scope(const std::vector<syntax::Word>& templates,
                          const std::vector<std::string>& names);

 private:
  struct Rule {
    /// Each with the byte at which it stands in the file.
    std::vector<std::pair<Template, std::size_t>> templates;
    /// The slots that it and its own rules fill, each with its implied value or with none.
    std::set<std::pair<std::string, std::string>> slots = {};
    /// Each of those that it gives a child by name, as in `{child:slot}`, with that name.
    std::set<std::pair<std::string, std::string>> children = {};
    enum class Mark { unvisited, open, done } mark = Mark::unvisited;
  };

  /// Adds the slots of `sentence` to `into`.
  void collect(const Template& sentence, std::size_t at, int depth, Rule& into);
  void check_slots(const Rule& used, std::size_t at, const IntentSpec& intent) const;
  const Rule& visit(const std::string& name, std::size_t at, int depth);

  std::map<std::string, Rule> rules_;
  const std::vector<ValueList>& lists_;
  /// The names of the intents and groups that no list hides.
  std::set<std::string> children_;
};

}  // namespace espalier
