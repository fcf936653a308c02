#include "corpus/formats/inline_rows.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <utility>

#include "grammar/validator.h"
#include "io/json.h"
#include "io/limits.h"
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
  /// A slot that has been read, and the intent that its label names, if any.
  struct Labelled {
    std::string owner;
    Slot slot;
  };

  /// A bracket that has not yet closed.
  struct Bracket {
    /// In bytes of `text_`.
    std::size_t start;
    /// The line from there on.
    std::string_view marked;
    std::vector<Labelled> parts = {};
  };

  [[noreturn]] static void refuse_brackets(std::string_view marked) {
    refuse_record(fmt::format(
        R"(expected [words](slot) at {}; for a bracket itself, write \[ or \])", quote(marked)));
  }

  void read_text(std::string_view marked) {
    static const RE2 plain(R"(((?s:\\.|[^\[\]\\])*\\?))");
    static const RE2 closer(R"(\][(（]((?:[^()）]|\([^()]*\))*)[)）])");
    std::vector<Bracket> open = {{0, marked}};
    for (std::string_view before, labels; RE2::Consume(&marked, plain, &before);) {
      text_ += unescaped(before);
      if (marked.starts_with('[') && std::ssize(open) <= Limits::tree_depth) {
        open.push_back({text_.size(), marked});
        marked.remove_prefix(1);
      } else if (marked.starts_with('[')) {
        refuse_record(too_deep());
      } else if (open.size() > 1 && RE2::Consume(&marked, closer, &labels)) {
        const Bracket closed = std::move(open.back());
        open.pop_back();
        add_slots(closed, labels, open.back().parts);
      } else if (marked.empty() && open.size() == 1) {
        break;
      } else {
        refuse_brackets(open.size() > 1 ? open.back().marked : marked);
      }
    }
    for (auto& [owner, slot] : open.front().parts) {
      owner_of(owner, slot.name).slots.push_back(std::move(slot));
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

  /// The child called `name`, which is empty if the label names none.
  static Child child_of(const std::string& name, const Bracket& bracket, const Slot& slot) {
    if (name.empty() && !bracket.parts.empty()) {
      refuse_record(fmt::format(
          "slot {0} has slots within it, so it must name the intent or group that has them, as in "
          "({1} > NAME)",
          quote(slot.name), printable(slot.name)));
    }
    if (name.empty()) {
      return {};
    }
    Intent child{name};
    for (const auto& [owner, part] : bracket.parts) {
      if (!owner.empty() && owner != name) {
        refuse_record(fmt::format("slot {} stands within {}, so it cannot be of intent {}",
                                  quote(part.name), quote(name), quote(owner)));
      }
      child.slots.push_back(part);
    }
    return child;
  }

  void add_slots(const Bracket& bracket, std::string_view labels, std::vector<Labelled>& slots) {
    // A comma in a value parts nothing, unless another intent's label follows it.
    static const RE2 next_label(R"((?s)(.*?)(?:$|[,，]([^,，=]*/.*)))");
    const std::string words(trim(std::string_view(text_).substr(bracket.start)));
    const int start = count_code_points(text_.substr(0, skip_white_space(text_, bracket.start)));
    for (std::string_view label, rest = labels; RE2::FullMatch(rest, next_label, &label, &rest);) {
      const std::size_t equals = label.find('=');
      const std::string_view names = label.substr(0, equals);
      const std::size_t arrow = std::min(names.find('>'), names.size());
      const auto [owner, name] = sides_of(names.substr(0, arrow), '/');
      Slot slot{name, words, std::nullopt, Offsets{start, start + count_code_points(words)}};
      if (static const RE2 one_arrow(R"([^>]*[^>-]>[^>/]*[^>/\s]\s*)");
          arrow < names.size() && !RE2::FullMatch(names, one_arrow)) {
        refuse_record(fmt::format("expected (slot > child), not {}", quote(names)));
      }
      slot.child = child_of(sides_of(names.substr(arrow), '>').second, bracket, slot);
      if (slot.child && words.empty()) {
        refuse_record(fmt::format("slot {} has a child, so it needs words", quote(name)));
      }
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
      slots.push_back({owner, words.empty() ? Slot{name, slot.value} : slot});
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
      if (const IntentSpec* spec = find_named(domain.intents, intent);
          (spec != nullptr && !spec->group) || ontology.domains.size() == 1) {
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
