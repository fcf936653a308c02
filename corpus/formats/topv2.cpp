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

class TreeReader {
 public:
  explicit TreeReader(std::string_view text) : follower_(text) {}

  void read(std::string_view token) {
    if (token.starts_with("[IN:")) {
      require(open_.empty() || open_.back().is_slot, "an intent stands directly within another");
      open({label_name(token), false});
    } else if (token.starts_with("[SL:")) {
      require(!open_.empty(), "a slot stands outside any intent");
      open({label_name(token), true, follower_.next_word()});
    } else if (token == "]") {
      close();
    } else {
      follower_.pass(token);
    }
  }

  /// Why the row can be no frame, or null.
  const char* flaw() const { return flaw_; }

  Frame finish(const std::string& domain) && {
    require(open_.empty() && !requests_.empty(),
            "the parse is not one or more closed [IN:... ] trees");
    return {{{domain, std::move(requests_)}}};
  }

 private:
  struct Bracket {
    std::string name;
    bool is_slot = false;
    std::size_t start = 0;
    /// Of an intent.
    std::vector<Slot> slots = {};
    /// Of a slot.
    Child child = {};
  };

  void open(Bracket bracket) {
    if (open_.size() == Limits::nesting) {
      refuse_record(fmt::format("the parse nests deeper than the limit of {}", Limits::nesting));
    }
    open_.push_back(std::move(bracket));
  }

  void close() {
    require(!open_.empty(), "the parse has a ] too many");
    Bracket bracket = std::move(open_.back());
    open_.pop_back();
    if (bracket.is_slot) {
      close_slot(std::move(bracket));
    } else if (Intent intent{bracket.name, std::move(bracket.slots)}; open_.empty()) {
      requests_.push_back(std::move(intent));
    } else if (open_.back().child) {
      flaw_ = "a slot holds several intents";
    } else {
      open_.back().child = std::move(intent);
    }
  }

  void close_slot(Bracket bracket) {
    std::optional<Slot> slot = follower_.slot_from(bracket.start, bracket.name);
    if (!slot) {
      flaw_ = "a slot has no words";
      return;
    }
    slot->child = std::move(bracket.child);
    std::ranges::find(open_.rbegin(), open_.rend(), false, &Bracket::is_slot)
        ->slots.push_back(*std::move(slot));
  }

  Follower follower_;
  std::vector<Bracket> open_;
  std::vector<Intent> requests_;
  const char* flaw_ = nullptr;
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
  TreeReader reader(columns[1]);
  for (const std::string_view token : split(columns[2], ' ')) {
    reader.read(token);
  }
  const char* flaw = reader.flaw();
  Record record{std::string(columns[1]), std::move(reader).finish(std::string(trim(columns[0])))};
  if (flaw != nullptr) {
    corpus.warn(place, fmt::format("left out: {}", flaw));
  } else {
    corpus.add(place, [&] { return std::move(record); });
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
