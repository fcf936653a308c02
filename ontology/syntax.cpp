#include "ontology/syntax.h"

#include <algorithm>
#include <boost/fusion/include/adapt_struct.hpp>
#include <boost/spirit/home/x3.hpp>

#include "io/quoting.h"
#include "io/suggestions.h"
#include "io/unicode.h"

BOOST_FUSION_ADAPT_STRUCT(espalier::syntax::Entry, value, synonyms)
BOOST_FUSION_ADAPT_STRUCT(espalier::syntax::List, name, exact, entries)
BOOST_FUSION_ADAPT_STRUCT(espalier::syntax::Slot, name, alternatives, modifiers, description)
BOOST_FUSION_ADAPT_STRUCT(espalier::syntax::Rule, name, adds, templates)
BOOST_FUSION_ADAPT_STRUCT(espalier::syntax::Domain, name, description, intents)

namespace espalier::syntax {
namespace {

namespace x3 = boost::spirit::x3;
using x3::standard::char_;
using Iterator = const char*;

/// Tags the start of the source in the parser's context.
struct Origin;

/// Names a parser for "expected ..." messages, and fixes what it yields.
template <typename Attribute = x3::unused_type>
auto named(const char* name, const auto& parser) {
  return x3::rule<struct Named, Attribute, true>{name} = parser;
}

std::string straightened(const std::string& literal) {
  const std::size_t mark = std::string_view(opening_quote).size();
  return literal.starts_with(opening_quote)
             ? '"' + literal.substr(mark, literal.size() - (2 * mark)) + '"'
             : literal;
}

/// Yields the text that `spelling` matches as a Word.
template <typename Spelling>
struct WordParser : x3::parser<WordParser<Spelling>> {
  using attribute_type = Word;

  Word::Form form;
  Spelling spelling;

  bool parse(Iterator& first, Iterator last, const auto& context, auto& outer, auto& result) const {
    x3::skip_over(first, last, context);
    const Iterator start = first;
    if (!x3::lexeme[spelling].parse(first, last, context, outer, x3::unused)) {
      return false;
    }
    const std::string text(start, first);
    const auto at = static_cast<std::size_t>(start - x3::get<Origin>(context));
    try {
      const std::string meant = form == Word::Form::quoted ? unquote(straightened(text)) : text;
      x3::traits::move_to(Word{meant, form, at}, result);
    } catch (const Error& error) {
      throw Fault{at, error.what()};
    }
    return true;
  }
};

template <typename Spelling>
auto word(const char* name, Word::Form form, const Spelling& spelling) {
  return named<Word>(name, WordParser<Spelling>{{}, form, spelling});
}

/// Text between two marks on one line, in which a backslash protects the next character.
auto delimited(const char* opener, const char* closer, const char* closer_name) {
  const auto plain = ~char_("\\\r\n") - x3::lit(closer);
  return x3::lit(opener) >> *(('\\' >> ~char_("\r\n")) | plain) >
         named(closer_name, x3::lit(closer));
}

const auto blank =
    char_(" \t\r\n") | x3::lit(wide_blanks[0]) | x3::lit(wide_blanks[1]) | x3::lit(wide_blanks[2]);
const auto skipped = blank | ('#' >> *~char_("\r\n"));
const auto name_byte =
    char_[([](auto& context) { x3::_pass(context) = is_name_byte(x3::_attr(context)); })] - blank;

auto keyword(const char* text) {
  return x3::lexeme[x3::lit(text) >> !name_byte];
}

const auto text = word("a quoted string", Word::Form::quoted,
                       delimited("\"", "\"", "a closing quote") |
                           delimited(opening_quote, closing_quote, "a closing ”"));
const auto pattern = word("a pattern", Word::Form::pattern, delimited("/", "/", "a closing /"));
const auto type =
    word("a type", Word::Form::type,
         '@' >> *x3::standard::alpha >> -(*char_(" \t") >> delimited("(", ")", "a closing )")));
const auto name = named<Word>("a name", text | word("", Word::Form::bare, +name_byte));

// A slot has no terminator, so a word before a colon belongs to the next one.
const auto description = named<Word>("", (text >> !x3::lit(':')) | x3::attr(Word{}));
const auto modifier =
    word("", Word::Form::bare, keyword("required") | keyword("repeated") | keyword("condition")) >>
    !x3::lit(':');
constexpr const char* any_rule = "span, a list's name, a /pattern/ or a @type";
const auto alternative = named<Word>(any_rule, pattern | type | (name >> !x3::lit(':')));
const auto rule = named<std::vector<Word>>(any_rule, x3::expect[alternative] % '|');
const auto slot = named<Slot>("", named<Word>("", name >> ':') > rule > *modifier > description);

const auto templates = named<std::vector<Word>>(
    "a quoted template", +((text >> !x3::lit(':')) >> -x3::omit[char_(",;")]));

/// An action that hands what was just read to `add`, with the intent that is being read.
auto to_intent(auto add) {
  return [add](auto& context) { add(x3::_val(context), x3::_attr(context)); };
}

const auto add_slot = to_intent([](Intent& intent, Slot& read) { intent.slots.push_back(read); });
const auto add_templates = to_intent([](Intent& intent, std::vector<Word>& read) {
  intent.templates.insert(intent.templates.end(), read.begin(), read.end());
});
const auto says = named<std::vector<Word>>("", keyword("says") > templates);
const auto members = *((slot[add_slot] >> -char_(",;")) | says[add_templates]);

const auto open = named("{", x3::lit('{'));
const auto kind =
    keyword("intent") | keyword("group")[([](auto& context) { x3::_val(context).group = true; })];
const auto intent = x3::rule<struct IntentRule, Intent>{""} =
    x3::omit[kind > name[to_intent([](Intent& own, Word& read) { own.name = read; })] >
             description[to_intent([](Intent& own, Word& read) { own.description = read; })] >
             -('{' > members > named("a slot's name and a colon, or }", x3::lit('}')))];
const auto domain = named<Domain>("", keyword("domain") > name > description > open > *intent >
                                          named("intent, group or }", x3::lit('}')));

const auto synonyms = named<std::vector<Word>>("a quoted synonym", (text >> !x3::lit('=')) % ',');
const auto entry =
    named<Entry>("", text >> named<std::vector<Word>>("", -('=' > synonyms)) >> -x3::lit(','));
const auto list = named<List>("", keyword("values") > name > x3::matches[keyword("exact")] > open >
                                      *entry > named("a quoted value or }", x3::lit('}')));

const auto language = named<Word>("", keyword("language") > name);

const auto adds = named<bool>("= or +=", ("+=" >> x3::attr(true)) | ('=' >> x3::attr(false)));
const auto template_rule = named<Rule>("", keyword("rule") > name > adds > templates);
const auto out_of_scope = named<std::vector<Word>>("", keyword("out_of_scope") > templates);

/// The keyword that the first word of `rest` may be a slip for.
std::string keyword_hint(std::string_view rest) {
  const std::vector<std::string> keywords = {"values",       "domain",    "intent", "required",
                                             "repeated",     "language",  "says",   "rule",
                                             "out_of_scope", "condition", "group"};
  const std::string first_word(rest.begin(), std::ranges::find_if_not(rest, is_name_byte));
  return std::ranges::count(keywords, first_word) > 0 ? "" : suggestion(first_word, keywords);
}

}  // namespace

File parse(std::string_view source) {
  if (const std::size_t at = std::min(find_invalid_utf8(source), source.find('\0'));
      at != std::string_view::npos) {
    throw Fault{at, "the file is not UTF-8"};
  }
  File file;
  const auto add_list = [&](auto& context) { file.lists.push_back(x3::_attr(context)); };
  const auto add_domain = [&](auto& context) { file.domains.push_back(x3::_attr(context)); };
  const auto add_language = [&](auto& context) { file.languages.push_back(x3::_attr(context)); };
  const auto add_rule = [&](auto& context) { file.rules.push_back(x3::_attr(context)); };
  const auto add_out_of_scope = [&](auto& context) {
    std::ranges::move(x3::_attr(context), std::back_inserter(file.out_of_scope));
  };
  const auto blocks =
      *(list[add_list] | domain[add_domain] | language[add_language] | template_rule[add_rule] |
        out_of_scope[add_out_of_scope]) > named("domain or values", x3::eoi);

  Iterator origin = source.data();
  Iterator first = origin;
  const Iterator last = origin + source.size();
  try {
    x3::phrase_parse(first, last, x3::with<Origin>(origin)[blocks], skipped);
  } catch (const x3::expectation_failure<Iterator>& failure) {
    Iterator where = failure.where();
    if (!failure.which().starts_with("a closing")) {
      x3::parse(where, last, *skipped);
    }
    throw Fault{static_cast<std::size_t>(where - origin),
                "expected " + failure.which() + keyword_hint({where, last})};
  }
  return file;
}

Type parse_type(const Word& word) {
  Type parts;
  const auto bound = [](std::optional<double>& place) {
    // A real number's own parser would take the first dot of "10..32".
    const auto digits = +x3::standard::digit;
    const auto spelling = x3::lexeme[-char_("+-") >> digits >> -('.' >> digits) >>
                                     -(char_("eE") >> -char_("+-") >> digits)];
    return -x3::raw[spelling][([&place](auto& context) {
      x3::_pass(context) = x3::parse(x3::_attr(context).begin(), x3::_attr(context).end(),
                                     x3::double_, place.emplace());
    })];
  };
  const auto letters = [](std::string& place) {
    return x3::lexeme[+x3::standard::alpha[(
        [&place](auto& context) { place += x3::_attr(context); })]];
  };
  const auto range = bound(parts.least) >> ".." >> bound(parts.most);
  const auto whole =
      '@' >> -letters(parts.name) >> -('(' >> (range | letters(parts.leaning)) >> ')') >> x3::eoi;
  if (!x3::phrase_parse(word.text.begin(), word.text.end(), whole, x3::standard::blank)) {
    throw Fault{word.at, "expected a range such as (10..32), (0..) or (..-0.5)"};
  }
  return parts;
}

}  // namespace espalier::syntax
