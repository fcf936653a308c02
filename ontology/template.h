#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace espalier {

/// A sentence with alternatives, in hassil's notation. docs/templates.md describes it.
struct Template {
  enum class Kind {
    text,         ///< `name` as it stands.
    sequence,     ///< Each of `parts`.
    choice,       ///< One of `parts`: `(a|b)`, and `[a]`, whose last part is empty.
    permutation,  ///< Each of `parts`, in any order: `(a;b)`.
    rule,         ///< `<name>`
    range,        ///< A number: `{least..most}`, or `{least..most,step}`.
    list,         ///< An entry of the list `name`, or that child. It stands only within a slot.
    slot,         ///< `{name}`, or with one part that gives its words, `{part:name}`.
    implied,      ///< `{name=value}`, which has no words.
  };

  Kind kind = Kind::sequence;
  std::string name = {};
  std::vector<Template> parts = {};
  std::string value = {};
  double least = 0;
  double most = 0;
  double step = 1;

  /// Throws syntax::Fault, at a byte of `text`.
  static Template parse(std::string_view text);

  /// Calls `visit` with it and with all that it holds. Rules are not followed.
  void for_each(const std::function<void(const Template&)>& visit) const;
};

/// The slot of which `{name}` gives several values, as `{toppings+}` does. Nothing if it gives one,
/// which it also does if the plus is a part of one of `names`.
std::optional<std::string> listed_slot(const std::string& name,
                                       const std::vector<std::string>& names);

/// The name before the colon of `{name:slot}`. It is empty for any other `part`.
std::string source_of(const Template& part);

/// For each rule's name, the choice among its templates.
using TemplateRules = std::map<std::string, Template, std::less<>>;

/// Counts one more of the words, groups and rules that a sentence goes through. Throws Error once
/// they are past the limit.
void count_template_part(int& parts);

/// Every sentence of a template that has only words, choices and rules. Throws Error if it has
/// anything else, or thousands of sentences.
std::vector<std::string> all_expansions(const Template& sentence, const TemplateRules& rules);

}  // namespace espalier
