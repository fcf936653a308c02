#include "corpus/formats/readers.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <map>

#include "corpus/formats/bio.h"
#include "corpus/formats/follower.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// `record`, with its words spaced as in `text`. It stays as it is if that has other words.
Record spaced_as(const std::string& text, Record record) try {
  Record spaced = record;
  spaced.input = text;
  Follower follower(text);
  int passed = 0;
  const auto pass_to = [&](int end) {
    follower.pass(slice(record.input, {std::exchange(passed, end), end}).value_or(""));
  };
  for (Slot& slot : spaced.frame.domains.front().intents.front().slots) {
    const Offsets offsets = slot.offsets.value_or(Offsets{});
    pass_to(offsets.start);
    const std::size_t start = follower.next_word();
    pass_to(offsets.end);
    slot = follower.slot_from(start, slot.name).value_or(slot);
  }
  pass_to(count_code_points(record.input));
  return follower.next_word() == text.size() ? spaced : record;
} catch (const InputError&) {
  return record;
}

Record read_sentence(const std::vector<Line>& block) {
  static const RE2 comment(R"(\s*#\s*([\w-]+)\s*[=:]\s*(.*?)\s*)");
  static const RE2 index(R"(\d+)");
  std::map<std::string, std::string> comments;
  Words words;
  Words tags;
  for (const Line& line : block) {
    line.check();
    const bool tabbed = line.text.find('\t') != std::string::npos;
    Words columns = tabbed ? split(trim(line.text), '\t') : words_of(line.text);
    if (std::string key, value; RE2::FullMatch(line.text, comment, &key, &value)) {
      comments[key] = value;
    } else if (!line.text.starts_with('#') || is_tagged_word(line.text)) {
      if (columns.size() < 2) {
        refuse_record(fmt::format("expected a word and its tag on line {}, not {}", line.number,
                                  quote(line.text)));
      }
      const int first = columns.size() > 2 && RE2::FullMatch(columns[0], index) ? 1 : 0;
      words.push_back(trim(columns[first]));
      tags.push_back(trim(columns.back()));
      if (std::ssize(columns) == first + 3) {
        comments.try_emplace("intent", trim(columns[first + 1]));
      }
    }
  }
  if (!comments.contains("intent")) {
    refuse_record("the row has no intent, as a comment or as a column");
  }
  return spaced_as(comments["text"], tagged_record(words, tags, comments["intent"]));
}

}  // namespace

bool looks_like_conll(std::string_view head) {
  static const RE2 start(
      R"(^(#[^\n]*\n)*#\s*(intent|text)\s*[=:]|^(#[^\n]*\n)*1\t[^\t\n]+\t[^\t\n]+\t(O|B-\S+)\s*(\n|$))");
  return RE2::PartialMatch(head, start);
}

void read_conll(LineReader& lines, const ReaderContext& context) {
  read_blocks(lines, context.corpus, read_sentence);
}

}  // namespace espalier
