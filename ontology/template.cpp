#include "ontology/template.h"

#include <fmt/format.h>
#include <algorithm>
#include <boost/spirit/home/x3.hpp>
#include <utility>

#include "io/limits.h"
#include "io/unicode.h"
#include "ontology/syntax.h"

namespace espalier {
namespace {

/// The range that `text` is, if it is one.
std::optional<Template> read_template_range(std::string_view text) {
  namespace x3 = boost::spirit::x3;
  Template range{Template::Kind::range};
  const auto number = [](double& place) {
    // A real number's own parser would take the first dot of "10..32".
    const auto spelling = -x3::lit('-') >> +x3::standard::digit >> -('.' >> +x3::standard::digit);
    return x3::raw[x3::lexeme[spelling]][([&place](auto& context) {
      x3::parse(x3::_attr(context).begin(), x3::_attr(context).end(), x3::double_, place);
    })];
  };
  const auto whole =
      number(range.least) >> ".." >> number(range.most) >> -(',' >> number(range.step)) >> x3::eoi;
  return x3::phrase_parse(text.begin(), text.end(), whole, x3::standard::blank)
             ? std::optional(range)
             : std::nullopt;
}

class TemplateReader {
 public:
  explicit TemplateReader(std::string_view text) : text_(text) {}

  Template read() && {
    Template whole = alternatives();
    if (at_ < text_.size()) {
      fail(fmt::format("nothing opens this {0}; for the character itself, write \\\\{0}",
                       text_[at_]));
    }
    return whole;
  }

 private:
  using Kind = Template::Kind;

  [[noreturn]] void fail(std::string message) const {
    throw syntax::Fault{at_, std::move(message)};
  }

  bool is_next(std::string_view marks) const {
    return at_ < text_.size() && marks.find(text_[at_]) != std::string_view::npos;
  }

  bool take(char mark) {
    const bool there = is_next({&mark, 1});
    at_ += there ? 1 : 0;
    return there;
  }

  void expect(char mark) {
    if (!take(mark)) {
      fail(fmt::format("expected {}", mark));
    }
  }

  /// Up to one of `marks`, or to the end. A backslash protects the next character.
  std::string text_before(std::string_view marks) {
    std::string text;
    while (at_ < text_.size() && !is_next(marks)) {
      at_ += text_[at_] == '\\' && at_ + 1 < text_.size() ? 1 : 0;
      text += text_[at_++];
    }
    return text;
  }

  std::string name_before(std::string_view marks) {
    std::string name(trim(text_before(marks)));
    if (name.empty()) {
      fail("expected a name");
    }
    return name;
  }

  /// Sequences with a | or a ; between them.
  Template alternatives() {
    if (++depth_ > Limits::nesting) {
      fail(fmt::format("a template's brackets nest at most {} deep", Limits::nesting));
    }
    Template group{Kind::choice, {}, {sequence()}};
    const char separator = is_next(";") ? ';' : '|';
    group.kind = separator == ';' ? Kind::permutation : Kind::choice;
    while (take(separator)) {
      group.parts.push_back(sequence());
    }
    if (is_next("|;")) {
      fail("one group cannot have both | and ; so put one of them in parentheses");
    }
    --depth_;
    return group;
  }

  Template sequence() {
    Template all;
    // Outside brackets, a semicolon is punctuation.
    const std::string_view ends = depth_ == 1 ? ")]>}|" : ")]>}|;";
    while (at_ < text_.size() && !is_next(ends)) {
      all.parts.push_back(is_next("([<{")
                              ? bracketed()
                              : Template{Kind::text, text_before("([<{" + std::string(ends))});
    }
    return all;
  }

  Template bracketed() {
    if (take('{')) {
      Template inner = braced();
      expect('}');
      return inner;
    }
    if (take('<')) {
      Template rule{Kind::rule, name_before("<>")};
      expect('>');
      return rule;
    }
    const bool optional = text_[at_++] == '[';
    Template group = alternatives();
    expect(optional ? ']' : ')');
    return optional ? Template{Kind::choice, {}, {std::move(group), {}}} : group;
  }

  Template braced() {
    Template words = is_next("([<") ? bracketed() : Template{Kind::list, name_before("{:=}")};
    if (words.kind == Kind::list && take('=')) {
      return {Kind::implied, words.name, {}, name_before("{}")};
    }
    if (const auto range = read_template_range(words.name); range && words.kind == Kind::list) {
      if (range->least > range->most || range->step <= 0) {
        fail("a range runs from its least number up to its greatest, in steps above 0");
      }
      if (std::max(-range->least, range->most) >= 1e15) {
        fail("a range's numbers have at most 15 digits");
      }
      words = *range;
    }
    if (take(':')) {
      return {Kind::slot, name_before("{}"), {std::move(words)}};
    }
    if (words.kind != Kind::list && words.kind != Kind::range) {
      fail("expected a colon and a slot's name");
    }
    return words.kind == Kind::range ? words : Template{Kind::slot, words.name};
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

std::vector<std::string> expansions_of(const Template& sentence, const TemplateRules& rules,
                                       int& parts) {
  using enum Template::Kind;
  count_template_part(parts);
  if (sentence.kind == text) {
    return {sentence.name};
  }
  if (sentence.kind == rule) {
    return expansions_of(rules.at(sentence.name), rules, parts);
  }
  if (sentence.kind != choice && sentence.kind != sequence) {
    throw Error("a list of words can have only words, choices and rules");
  }
  std::vector<std::string> all(sentence.kind == sequence ? 1 : 0);
  for (const Template& part : sentence.parts) {
    const std::vector<std::string> starts =
        sentence.kind == sequence ? std::exchange(all, {}) : std::vector<std::string>(1);
    for (const std::string& end : expansions_of(part, rules, parts)) {
      for (const std::string& start : starts) {
        all.push_back(start + end);
      }
      if (std::ssize(all) > Limits::template_parts) {
        throw Error(fmt::format("a list of words has at most {}", Limits::template_parts));
      }
    }
  }
  return all;
}

}  // namespace

Template Template::parse(std::string_view text) {
  return TemplateReader(text).read();
}

void Template::for_each(const std::function<void(const Template&)>& visit) const {
  visit(*this);
  for (const Template& part : parts) {
    part.for_each(visit);
  }
}

std::string source_of(const Template& part) {
  const bool is_named = part.kind == Template::Kind::slot && !part.parts.empty() &&
                        part.parts.front().kind == Template::Kind::list;
  return is_named ? part.parts.front().name : "";
}

std::optional<std::string> listed_slot(const std::string& name,
                                       const std::vector<std::string>& names) {
  if (!name.ends_with('+') || std::ranges::count(names, name) > 0) {
    return std::nullopt;
  }
  return std::string(trim(std::string_view(name).substr(0, name.size() - 1)));
}

void count_template_part(int& parts) {
  if (++parts > Limits::template_parts) {
    throw Error(fmt::format("a template expands to more than {} parts", Limits::template_parts));
  }
}

std::vector<std::string> all_expansions(const Template& sentence, const TemplateRules& rules) {
  int parts = 0;
  return expansions_of(sentence, rules, parts);
}

}  // namespace espalier
