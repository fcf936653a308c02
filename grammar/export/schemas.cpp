#include "grammar/export/schemas.h"

#include <cmath>

#include "io/strings.h"

namespace espalier::schema {
namespace {

/// In the syntax that ECMAScript, Python and Rust share.
std::string regex_of(const PatternTree& tree) {
  if (tree.kind == PatternTree::Kind::character) {
    const Characters characters = tree.characters();
    return (characters.empty() ? R"([^\s\S])" : print_class(characters)) + tree.repeat;
  }
  std::vector<std::string> parts;
  parts.reserve(tree.parts.size());
  for (const PatternTree& part : tree.parts) {
    parts.push_back(regex_of(part));
  }
  return "(?:" + join(parts, tree.kind == PatternTree::Kind::choice ? "|" : "") + ')' + tree.repeat;
}

}  // namespace

Schema any_of(Schema choices) {
  return choices.size() == 1 ? std::move(choices.front()) : Schema{{"anyOf", std::move(choices)}};
}

Schema closed_object(const Schema& properties, const std::vector<std::string>& required) {
  return {{"type", "object"},
          {"properties", properties},
          {"required", required},
          {"additionalProperties", false}};
}

Schema matching(const PatternTree& tree) {
  return {{"type", "string"}, {"pattern", '^' + regex_of(tree) + '$'}};
}

Schema moment() {
  return {{"type", "string"},
          {"pattern", R"(^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9:.]+(Z|[+-][0-9:]+)?)?$)"}};
}

Schema digits() {
  return {{"type", "string"}, {"pattern", R"(^\+?[0-9]+$)"}};
}

Schema amount(const TypeRule& rule) {
  const bool whole = rule.type == ValueType::ordinal || rule.type == ValueType::integer;
  Schema number = {{"type", whole ? "integer" : "number"}};
  if (rule.least != -TypeRule::unbounded) {
    number["minimum"] = whole ? std::ceil(rule.least) : rule.least;
  }
  if (rule.most != TypeRule::unbounded) {
    number["maximum"] = whole ? std::floor(rule.most) : rule.most;
  }
  return number;
}

}  // namespace espalier::schema
