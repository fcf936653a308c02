#include "ontology/pattern_tree.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unicode/uchar.h>
#include <unicode/utf.h>
#include <map>

#include "io/cache.h"
#include "io/limits.h"
#include "io/unicode.h"

namespace espalier {
namespace {

using NodeKind = PatternTree::Kind;

struct Unsupported {};

std::string to_utf8(char32_t code_point) {
  std::string bytes;
  append_code_point(bytes, static_cast<UChar32>(code_point));
  return bytes;
}

/// Asks RE2 which code points `atom` takes, so that its classes need no second reader.
Characters characters_of(const std::string& atom) {
  static const std::string all = [] {
    std::string text;
    for (char32_t code_point = 0; code_point <= UCHAR_MAX_VALUE; ++code_point) {
      text += U_IS_SURROGATE(code_point) ? "" : to_utf8(code_point);
    }
    return text;
  }();
  const RE2 runs("(?i)(?:" + atom + ")+", RE2::Quiet);
  Characters characters;
  for (std::string_view rest = all, run;
       runs.Match(rest, 0, rest.size(), RE2::UNANCHORED, &run, 1);) {
    rest.remove_prefix(run.end() - rest.begin());
    std::size_t at = 0;
    const auto first = static_cast<char32_t>(next_code_point(run, at));
    char32_t last = first;
    while (at < run.size()) {
      last = next_code_point(run, at);
    }
    characters.push_back({first, last});
  }
  return without(characters, 0xD800, 0xDFFF);
}

class PatternReader {
 public:
  explicit PatternReader(std::string_view source) : rest_(source) {}

  PatternTree choice(int depth) {
    if (depth > Limits::nesting) {
      throw Unsupported{};
    }
    PatternTree tree{.kind = NodeKind::choice, .parts = {{}}};
    while (!rest_.empty() && !take(R"(\))")) {
      if (take(R"(\|)")) {
        tree.parts.emplace_back();
      } else {
        add_part(tree.parts.back().parts, depth);
      }
    }
    return tree.parts.size() == 1 ? std::move(tree.parts.front()) : tree;
  }

 private:
  void add_part(std::vector<PatternTree>& parts, int depth) {
    if (take(R"(\^|\$|\\[AzbB]|\(\?i\))")) {
      if (take(repeat)) {
        throw Unsupported{};
      }
      return;
    }
    if (take(R"(\(\?i?:|\(\?P?<\w+>)") || (!rest_.starts_with("(?") && take(R"(\()"))) {
      parts.push_back(choice(depth + 1));
    } else if (take(R"(\(|\\[QC0-7])") || !take(atom)) {
      throw Unsupported{};
    } else {
      parts.push_back({NodeKind::character, taken_});
    }
    if (take(repeat)) {
      parts.back().repeat = taken_;
      take(R"(\?)");  // Laziness does not change what matches as a whole.
    }
  }

  bool take(const std::string& token) {
    return RE2::Consume(&rest_, tokens_.try_emplace(token, "(" + token + ")").first->second,
                        &taken_);
  }

  static constexpr const char* repeat = R"([*+?]|\{(?:0|[1-9]\d*)(?:,(?:0|[1-9]\d*)?)?\})";
  static constexpr const char* atom =
      R"(\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\\[pPx]\{[^}]*\}|\\x..|\\[pP].|\\.|.)";

  std::string_view rest_;
  std::string taken_;
  std::map<std::string, const RE2> tokens_;
};

}  // namespace

std::optional<PatternTree> PatternTree::of(std::string_view source) try {
  return PatternReader(source).choice(0);
} catch (const Unsupported&) {
  return std::nullopt;
}

Characters PatternTree::characters() const {
  static Cache<Characters> by_atom;
  return by_atom.get(atom, [this] { return characters_of(atom); });
}

Characters without(const Characters& characters, char32_t first, char32_t last) {
  Characters rest;
  for (const CharacterRange range : characters) {
    if (range.first < first) {
      rest.push_back({range.first, std::min<char32_t>(range.last, first - 1)});
    }
    if (range.last > last) {
      rest.push_back({std::max<char32_t>(range.first, last + 1), range.last});
    }
  }
  return rest;
}

std::string print_class(const Characters& characters) {
  // XGrammar reads every hexadecimal digit after \x as part of that escape, so none may follow one.
  bool after_escape = false;
  const auto spell = [&](char32_t character) {
    const auto number = static_cast<UChar32>(character);
    after_escape = number < 0xA0 && (!u_isalnum(number) || (after_escape && u_isxdigit(number)));
    return after_escape ? fmt::format("\\x{:02X}", number) : to_utf8(character);
  };
  std::string ranges;
  for (const auto [first, last] : characters) {
    ranges += spell(first);
    ranges += first == last ? "" : '-' + spell(last);
  }
  return '[' + ranges + ']';
}

}  // namespace espalier
