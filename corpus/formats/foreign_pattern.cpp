#include "corpus/formats/foreign_pattern.h"

#include <re2/re2.h>
#include <map>

#include "ontology/pattern.h"

namespace espalier {
namespace {

struct Rewritten {
  std::string pattern;
  /// The pieces that still know only ASCII.
  std::string ascii_only = {};
};

/// What stands for an escape within a class. `\W` and `\S` have no such form.
const std::map<std::string_view, std::string> unicode_classes = {
    {R"(\d)", R"(\p{Nd})"}, {R"(\D)", R"(\P{Nd})"}, {R"(\w)", R"(\pL\pN_)"}, {R"(\s)", R"(\s\pZ)"}};

std::string rewrite_piece(const std::string& piece, bool in_class) {
  static const std::map<std::string_view, std::string> outside_classes = {
      {R"(\w)", R"([\pL\pN_])"}, {R"(\W)", R"([^\pL\pN_])"}, {R"(\s)", R"([\s\pZ])"},
      {R"(\S)", R"([^\s\pZ])"},  {R"(\Z)", R"(\z)"},         {"(?u)", ""}};
  if (const auto found = outside_classes.find(piece); !in_class && found != outside_classes.end()) {
    return found->second;
  }
  if (const auto found = unicode_classes.find(piece); found != unicode_classes.end()) {
    return found->second;
  }
  if (piece.size() > 2 && (piece.starts_with("\\u") || piece.starts_with("\\U"))) {
    return "\\x{" + piece.substr(2) + '}';
  }
  return !in_class && piece.starts_with("{,") ? "{0" + piece.substr(1) : piece;
}

Rewritten as_re2(std::string_view source) {
  static const RE2 next(
      R"((?s)(\\u[[:xdigit:]]{4}|\\U[[:xdigit:]]{8}|\\.|\(\?u\)|\{,\d*\}|\[\^?\]?|.))");
  // A value is whole words already, and RE2's boundaries are only between ASCII words.
  static const RE2 before_a_start(R"(((.*\|)?(\((\?:|\?i\))?|\^)*))");
  static const RE2 after_an_end(R"(^(\)|\$)*($|\|))");
  Rewritten result;
  bool in_class = false;
  for (std::string piece; RE2::Consume(&source, next, &piece);) {
    const bool boundary = !in_class && (piece == R"(\b)" || piece == R"(\B)");
    if (boundary && piece == R"(\b)" &&
        (RE2::FullMatch(result.pattern, before_a_start) ||
         RE2::PartialMatch(source, after_an_end))) {
      continue;
    }
    if (boundary || (in_class && (piece == R"(\W)" || piece == R"(\S)"))) {
      result.ascii_only = piece;
    }
    result.pattern += rewrite_piece(piece, in_class);
    in_class = in_class ? !piece.ends_with(']') || piece == R"(\])" : piece.starts_with('[');
  }
  return result;
}

}  // namespace

void add_pattern(const std::string& source, Entity& entity, const std::string& place,
                 Corpus& corpus) try {
  const Pattern compiles(source);
  if (source.empty() || source.find_first_of("\r\n") != std::string::npos) {
    throw OntologyError("a pattern must be on one line, and not be empty");
  }
  entity.patterns.push_back(source);
} catch (const OntologyError& refusal) {
  corpus.warn(place, std::string("left out: ") + refusal.what());
}

void add_foreign_pattern(const std::string& source, Entity& entity, const std::string& place,
                         Corpus& corpus) {
  constexpr std::string_view ascii_flag = "(?a)";
  const Rewritten rewritten =
      source.starts_with(ascii_flag) ? Rewritten{source.substr(ascii_flag.size())} : as_re2(source);
  if (!rewritten.ascii_only.empty()) {
    corpus.warn(place, "where it stands in this pattern, " + rewritten.ascii_only +
                           " knows only the letters, digits and spaces of ASCII");
  }
  add_pattern(rewritten.pattern, entity, place, corpus);
}

}  // namespace espalier
