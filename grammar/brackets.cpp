#include "grammar/brackets.h"

#include <fmt/format.h>
#include <boost/spirit/home/x3.hpp>
#include <functional>

#include "grammar/validator.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/unicode.h"

namespace espalier {
namespace {

namespace x3 = boost::spirit::x3;
using x3::standard::blank;
using x3::standard::char_;

/// Names a parser for "expected ..." messages.
auto named(const char* name, const auto& parser) {
  return x3::rule<struct Named>{name} = x3::omit[parser];
}

/// A quoted string, or words up to one of `stops`, which is given to `use` as text.
auto phrase(const char* name, const std::string& stops, const auto& use) {
  const auto quoted =
      '"' >> *(('\\' >> char_) | ~char_('"')) > named("a closing quote", x3::lit('"'));
  const auto word = +(~char_(stops) - blank);
  const auto keep = [use](const auto& context) {
    const std::string text(x3::_attr(context).begin(), x3::_attr(context).end());
    use(text.starts_with('"') ? unquote(text) : text);
  };
  return named(name, x3::raw[x3::lexeme[quoted | (word % +blank)]][keep]);
}

std::string print_intent(const Intent& intent) {
  std::string node = " [ " + bracket_word(intent.name);
  for (const Slot& slot : intent.slots) {
    node += fmt::format(" ( {} = {}{} )", bracket_word(slot.name), bracket_word(slot.value),
                        slot.child ? print_intent(*slot.child) : "");
  }
  for (const std::string& name : intent.missing) {
    node += fmt::format(" ( {} ? )", bracket_word(name));
  }
  return node + " ]";
}

/// Reads `[ intent ( slot = value [ child ] ) ]`, and gives it to `use`.
struct IntentParser : x3::parser<IntentParser> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  std::function<void(Intent)> use;
  int depth = 1;

  bool parse(auto& first, const auto& last, const auto& /*context*/, auto& /*outer*/,
             auto& /*result*/) const {
    return read(first, last);
  }

  bool read(std::string_view::iterator& first, std::string_view::iterator last) const;
};

bool IntentParser::read(std::string_view::iterator& first, std::string_view::iterator last) const {
  if (!x3::phrase_parse(first, last, '[', blank, x3::skip_flag::dont_post_skip)) {
    return false;
  }
  if (depth > Limits::tree_depth) {
    throw Error(too_deep());
  }
  Intent intent;
  std::string slot_name;
  const auto name_intent = [&](const std::string& name) { intent.name = name; };
  const auto name_slot = [&](const std::string& name) { slot_name = name; };
  const auto add_slot = [&](const std::string& value) {
    intent.slots.push_back({slot_name, value});
  };
  const auto add_missing = [&] { intent.missing.push_back(slot_name); };
  const IntentParser child{
      {}, [&](Intent read) { intent.slots.back().child = std::move(read); }, depth + 1};

  const auto filling =
      named("= or ?",
            x3::lit('?')[add_missing] | ('=' > phrase("a value", "{}[]()\"", add_slot) > -child));
  const auto slot = '(' > phrase("a slot's name", bracket_punctuation, name_slot) > filling >
                    named(")", x3::lit(')'));
  x3::phrase_parse(first, last,
                   x3::eps > phrase("an intent's name", bracket_punctuation, name_intent) > *slot >
                       named("( or ]", x3::lit(']')),
                   blank, x3::skip_flag::dont_post_skip);
  use(std::move(intent));
  return true;
}

}  // namespace

std::string bracket_word(const std::string& text) {
  const bool bare = !text.empty() && !text.starts_with(' ') && !text.ends_with(' ') &&
                    text.find_first_of(bracket_punctuation) == std::string::npos &&
                    printable(text) == text;
  return bare ? text : quote(text);
}

std::string print_brackets(const Frame& frame) {
  std::vector<std::string> nodes;
  for (const Domain& domain : frame.domains) {
    std::string node = "{ " + bracket_word(domain.name);
    for (const Intent& intent : domain.intents) {
      node += print_intent(intent);
    }
    nodes.push_back(node + " }");
  }
  return nodes.empty() ? "{ }" : join(nodes, " ");
}

Frame parse_brackets(std::string_view text) {
  Frame frame;
  const auto add_domain = [&](const std::string& name) { frame.domains.push_back({name}); };
  const IntentParser intent{
      {}, [&](Intent read) { frame.domains.back().intents.push_back(std::move(read)); }};
  const auto domain = '{' > phrase("a domain's name", bracket_punctuation, add_domain) > *intent >
                      named("[ or }", x3::lit('}'));
  const auto whole =
      x3::eps > named("{", (x3::lit('{') >> '}') | +domain) > named("the end of the line", x3::eoi);

  auto first = text.begin();
  try {
    x3::phrase_parse(first, text.end(), whole, blank);
  } catch (const x3::expectation_failure<std::string_view::iterator>& failure) {
    const int column = count_code_points({text.begin(), failure.where()}) + 1;
    throw InputError("invalid_brackets",
                     fmt::format("expected {} at column {}", failure.which(), column));
  } catch (const Error& error) {
    throw InputError("invalid_brackets", error.what());
  }
  return frame;
}

}  // namespace espalier
