#include "corpus/formats/readers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "corpus/formats/bio.h"
#include "corpus/formats/follower.h"
#include "io/limits.h"
#include "io/strings.h"
#include "io/unicode.h"

namespace espalier {
namespace {

void require(bool holds, const char* cause) {
  if (!holds) {
    refuse_record(cause);
  }
}

/// `[IN:GET_WEATHER` names "get weather".
std::string label_name(std::string_view opener) {
  std::string name(opener.substr(4));
  std::ranges::transform(name, name.begin(),
                         [](unsigned char byte) { return byte == '_' ? ' ' : std::tolower(byte); });
  return name;
}

class Flattener {
 public:
  explicit Flattener(std::string_view text) : follower_(text) {}

  void read(std::string_view token) {
    if (token.starts_with("[IN:")) {
      open({.intent = intents_.size()});
      intents_.push_back({label_name(token)});
    } else if (token.starts_with("[SL:")) {
      require(!open_.empty(), "a slot stands outside any intent");
      open({open_.back().intent, label_name(token), follower_.next_word()});
    } else if (token == "]") {
      close();
    } else {
      follower_.pass(token);
    }
  }

  /// Nothing if a slot has no words.
  std::optional<Frame> finish(const std::string& domain) {
    require(open_.empty() && !intents_.empty(),
            "the parse is not one or more closed [IN:... ] trees");
    Frame frame;
    for (Intent& intent : intents_) {
      frame.append(domain, std::move(intent));
    }
    return has_empty_slot_ ? std::nullopt : std::optional(std::move(frame));
  }

 private:
  struct Bracket {
    std::size_t intent = 0;
    std::optional<std::string> slot = std::nullopt;
    std::size_t start = 0;
  };

  void open(Bracket bracket) {
    if (open_.size() == Limits::nesting) {
      refuse_record(fmt::format("the parse nests deeper than the limit of {}", Limits::nesting));
    }
    open_.push_back(std::move(bracket));
  }

  void close() {
    require(!open_.empty(), "the parse has a ] too many");
    const Bracket bracket = std::move(open_.back());
    open_.pop_back();
    if (!bracket.slot) {
      return;
    }
    if (std::optional<Slot> slot = follower_.slot_from(bracket.start, *bracket.slot)) {
      intents_[bracket.intent].slots.push_back(std::move(*slot));
    } else {
      has_empty_slot_ = true;
    }
  }

  Follower follower_;
  std::vector<Bracket> open_;
  std::vector<Intent> intents_;
  bool has_empty_slot_ = false;
};

bool is_header(std::string_view line) {
  // Every row is asked, and one with a parse need not go through ICU.
  return line.find('[') == std::string_view::npos &&
         squeeze(line) == "domainutterancesemantic_parse";
}

/// A domain, an utterance and a parse.
using TopRow = std::array<std::string_view, 3>;

TopRow columns_of_second_version(std::string_view line) {
  const std::vector<std::string_view> columns = split(trim(line), '\t');
  require(columns.size() == 3,
          "expected a domain, an utterance and a parse, with tabs between them");
  return {columns[0], columns[1], columns[2]};
}

/// The parse is of the tokens, so the utterance serves only where it has the same characters.
TopRow columns_of_first_version(std::string_view line) {
  const std::vector<std::string_view> columns = split(trim(line), '\t');
  require(columns.size() == 2 || columns.size() == 3,
          "expected an utterance, its tokens and a parse, with tabs between them");
  const auto unspaced = [](std::string_view text) {
    return fmt::to_string(fmt::join(words_of(text), ""));
  };
  const std::string_view tokens = columns[columns.size() - 2];
  return {only_domain, unspaced(columns[0]) == unspaced(tokens) ? columns[0] : tokens,
          columns.back()};
}

void add_top_row(const TopRow& columns, const std::string& place, Corpus& corpus) {
  Flattener flattener(columns[1]);
  for (const std::string_view token : split(columns[2], ' ')) {
    flattener.read(token);
  }
  if (std::optional<Frame> frame = flattener.finish(std::string(trim(columns[0])))) {
    Record record{std::string(columns[1]), std::move(*frame)};
    corpus.add(place, [&] { return std::move(record); });
  } else {
    corpus.warn(place, "left out: a slot has no words");
  }
}

void read_top_rows(LineReader& lines, TopRow (*columns_of)(std::string_view), Corpus& corpus) {
  while (const std::optional<Line> next = lines.next()) {
    if (const Line& line = *next; !line.blank() && !is_header(line.text)) {
      const std::string place = lines.place(line.number);
      corpus.attempt(place, [&] {
        line.check();
        add_top_row(columns_of(line.text), place, corpus);
      });
    }
  }
}

}  // namespace

void read_topv2(LineReader& lines, const ReaderContext& context) {
  read_top_rows(lines, columns_of_second_version, context.corpus);
}

void read_top(LineReader& lines, const ReaderContext& context) {
  read_top_rows(lines, columns_of_first_version, context.corpus);
}

bool has_top_parses(std::string_view head) {
  return is_header(head.substr(0, head.find_first_of("\r\n"))) ||
         RE2::PartialMatch(head, R"(\t *\[IN:)");
}

bool looks_like_first_top(std::string_view head) {
  int lead = 0;
  for (const std::string_view line :
       split(head, head.find('\n') == std::string_view::npos ? '\r' : '\n')) {
    if (is_header(line)) {
      return false;
    }
    if (const std::vector<std::string_view> columns = split(trim(line), '\t'); columns.size() > 1) {
      // TOPv2's domains are single words in lower case.
      const bool may_be_domain = RE2::FullMatch(trim(columns[0]), "[a-z_]+");
      const bool no_domain = columns.size() == 2 ? trim(columns[1]).starts_with("[IN:")
                                                 : squeeze(columns[0]) == squeeze(columns[1]);
      lead += !no_domain ? -1 : may_be_domain ? 0 : 2;
    }
  }
  return lead > 0;
}

}  // namespace espalier
