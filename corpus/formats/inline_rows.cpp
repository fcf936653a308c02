#include "corpus/formats/inline_rows.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <utility>

#include "io/json.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "io/unicode.h"
#include "text/utterance.h"

namespace espalier {
namespace {

/// The two sides of the first `mark` in `text`, trimmed. Without one, all is on the right.
std::pair<std::string, std::string> sides_of(std::string_view text, char mark) {
  const std::size_t at = text.find(mark);
  return {std::string(trim(text.substr(0, at == std::string_view::npos ? 0 : at))),
          std::string(trim(text.substr(at + 1)))};
}

class InlineRow {
 public:
  explicit InlineRow(std::string_view line) {
    static const RE2 parts("(?s)([^:：\\[]+)[:：](.*)");
    std::string_view heading;
    std::string_view marked;
    // The last is a clock's colon, in a line that has no intent.
    static const RE2 no_heading(R"(^\s*[-*]|^[^:：]*([,，]|\d:\d))");
    if (!RE2::FullMatch(line, parts, &heading, &marked) || RE2::PartialMatch(line, no_heading)) {
      refuse_record(
          "expected an intent and a colon, as in `turn_on: switch on the [lamp](device)`, or "
          "`first + second: …`");
    }
    check_length(marked);
    for (const std::string_view label : split(heading, '+')) {
      if (auto [domain, name] = sides_of(label, '/'); !domain.empty() || name != "out_of_scope") {
        domains_.push_back(std::move(domain));
        intents_.push_back({std::move(name)});
      }
    }
    read_text(trim(marked));
  }

  Record record() && {
    Record row{.input = std::move(text_), .defers_to_lists = true};
    for (auto intent = intents_.begin(); const std::string& domain : domains_) {
      row.frame.append(domain.empty() ? only_domain : domain, std::move(*intent++));
      row.leaves_domains_open |= domain.empty();
    }
    return row;
  }

 private:
  void read_text(std::string_view marked) {
    static const RE2 plain(R"(((?s:\\.|[^\[\]\\])*\\?))");
    static const RE2 slot(R"(\[((?s:\\.|[^\[\]\\])*)\][(（]((?:[^()）]|\([^()]*\))*)[)）])");
    for (std::string_view before, words, labels; RE2::Consume(&marked, plain, &before);) {
      text_ += unescaped(before);
      if (marked.empty()) {
        break;
      }
      if (!RE2::Consume(&marked, slot, &words, &labels)) {
        refuse_record(
            fmt::format(R"(expected [words](slot) at {}; for a bracket itself, write \[ or \])",
                        quote(marked)));
      }
      add_slots(unescaped(words), labels);
    }
    text_.resize(skip_white_space(text_, 0) + trim(text_).size());
    if (fold(text_).empty()) {
      refuse_record("there is no text after the colon");
    }
  }

  static std::string unescaped(std::string_view text) {
    static const RE2 escape(R"(\\([\[\]\\]))");
    std::string plain(text);
    RE2::GlobalReplace(&plain, escape, R"(\1)");
    return plain;
  }

  void add_slots(const std::string& within, std::string_view labels) {
    // A comma in a value parts nothing, unless another intent's label follows it.
    static const RE2 next_label(R"((?s)(.*?)(?:$|[,，]([^,，=]*/.*)))");
    const std::string words(trim(within));
    const int start = count_code_points(text_ + within.substr(0, skip_white_space(within, 0)));
    text_ += within;
    for (std::string_view label, rest = labels; RE2::FullMatch(rest, next_label, &label, &rest);) {
      const std::size_t equals = label.find('=');
      const auto [owner, name] = sides_of(label.substr(0, equals), '/');
      Slot slot{name, words, std::nullopt, Offsets{start, start + count_code_points(words)}};
      if (equals != std::string_view::npos) {
        slot.raw = std::exchange(slot.value, trim(label.substr(equals + 1)));
      }
      if (slot.value.empty()) {
        refuse_record(fmt::format("slot {} has neither words nor a value", quote(name)));
      }
      static const RE2 another_label(R"([,，]\s*\w+\s*=)");
      if (name.find(',') != std::string::npos || RE2::PartialMatch(label, another_label)) {
        refuse_record("each of several labels needs its intent, as in (1/device, 2/device)");
      }
      if (name.find_first_of(":/") != std::string::npos) {
        refuse_record(fmt::format("{} is no slot's name; a value follows =, as in (city=New York)",
                                  quote(name)));
      }
      owner_of(owner, name).slots.push_back(words.empty() ? Slot{name, slot.value} : slot);
      if (rest.empty()) {
        break;
      }
    }
  }

  /// The intent that `owner` names or numbers.
  Intent& owner_of(const std::string& owner, const std::string& slot) {
    if (intents_.empty()) {
      refuse_record("a row that is out of scope has no slots");
    }
    std::vector<Intent*> found;
    for (int number = 0; Intent& intent : intents_) {
      if (owner == std::to_string(++number) || owner == intent.name || owner.empty()) {
        found.push_back(&intent);
      }
    }
    if (found.empty()) {
      refuse_record(fmt::format("this row has no intent {}{}", quote(owner),
                                suggestion(owner, names_of(intents_))));
    }
    if (found.size() > 1) {
      refuse_record(
          fmt::format("say which intent has slot {}, as in (2/{})", quote(slot), printable(slot)));
    }
    return *found.front();
  }

  /// Of each intent. Empty where it was left out.
  std::vector<std::string> domains_;
  std::vector<Intent> intents_;
  std::string text_;
};

}  // namespace

bool looks_like_inline_rows(std::string_view head) {
  static const RE2 first_row("^(\\s*#[^\r\n]*[\r\n])*\\s*[\\pL\\pN_][\\pL\\pN_ ./+-]*(: |：)");
  return RE2::PartialMatch(head, first_row);
}

void read_inline_rows(LineReader& lines, const ReaderContext& context) {
  while (const std::optional<Line> line = lines.next()) {
    if (!line->blank() && !trim(line->text).starts_with('#')) {
      context.corpus.add(lines.place(line->number), [&given = *line] {
        given.check();
        return InlineRow(given.text).record();
      });
    }
  }
}

void place_in_domains(const Ontology& ontology, std::vector<Record>& rows) {
  const auto domain_of = [&](const std::string& intent) {
    std::vector<std::string> found;
    for (const DomainSpec& domain : ontology.domains) {
      if (find_named(domain.intents, intent) != nullptr || ontology.domains.size() == 1) {
        found.push_back(domain.name);
      }
    }
    return found.size() == 1 ? found.front() : only_domain;
  };
  for (Record& row : rows) {
    if (!row.leaves_domains_open) {
      continue;
    }
    for (Domain& domain : std::exchange(row.frame.domains, {})) {
      for (Intent& intent : domain.intents) {
        const std::string home = domain.name == only_domain ? domain_of(intent.name) : domain.name;
        row.frame.append(home, std::move(intent));
      }
    }
  }
}

}  // namespace espalier
