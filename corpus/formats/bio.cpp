#include "corpus/formats/bio.h"

#include <fmt/format.h>

#include "io/json.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/unicode.h"

namespace espalier {
namespace {

/// A tag's first letter, with those of BILOU and BMES as BIOES has them. It is 0 for no tag.
char role_of(std::string_view tag) {
  constexpr std::string_view written = "BIESMLUbiesmlu";
  constexpr std::string_view meant = "BIESIESBIESIES";
  if (tag == "O" || tag == "o") {
    return 'O';
  }
  const std::size_t at =
      tag.size() > 2 && tag[1] == '-' ? written.find(tag[0]) : std::string_view::npos;
  return at == std::string_view::npos ? '\0' : meant[at];
}

bool continues(std::string_view before, std::string_view tag) {
  return (role_of(before) == 'B' || role_of(before) == 'I') &&
         (role_of(tag) == 'I' || role_of(tag) == 'E') && before.substr(2) == tag.substr(2);
}

std::vector<Intent> read_intents(std::string_view line) {
  const Words words = words_of(line);
  if (words.size() != 1) {
    refuse_record("expected the row's intents, joined by #, not " + quote(line));
  }
  std::vector<Intent> intents;
  for (const std::string_view name : split(words.front(), '#')) {
    if (name.empty()) {
      refuse_record("the name of an intent is empty in " + quote(line));
    }
    intents.push_back({std::string(name)});
  }
  return intents;
}

Record read_block(const std::vector<Line>& block) {
  Words words;
  Words tags;
  for (const Line& line : block) {
    line.check();
    if (&line != &block.back()) {
      const Words both = words_of(line.text);
      if (both.size() != 2) {
        refuse_record(fmt::format("expected a word and its tag on line {}, not {}", line.number,
                                  quote(line.text)));
      }
      words.push_back(both[0]);
      tags.push_back(both[1]);
    }
  }
  return tagged_record(words, tags, block.back().text);
}

}  // namespace

Words words_of(std::string_view line) {
  Words words;
  for (std::size_t at = skip_white_space(line, 0); at < line.size();) {
    std::size_t end = at;
    while (end < line.size() && skip_white_space(line, end) == end) {
      next_code_point(line, end);
    }
    words.push_back(line.substr(at, end - at));
    at = skip_white_space(line, end);
  }
  return words;
}

/// An I or E tag that continues nothing begins a span, as the published scorers have it.
Record tagged_record(const Words& words, const Words& tags, std::string_view names) {
  std::vector<Intent> intents = read_intents(names);
  if (words.size() != tags.size() || words.empty()) {
    refuse_record(fmt::format("the row has {} words and {} tags", words.size(), tags.size()));
  }
  Record record{.flat = true};
  std::vector<Slot>& slots = intents.front().slots;
  int start = 0;
  for (std::size_t at = 0; const std::string_view word : words) {
    const std::string_view tag = tags[at++];
    if (role_of(tag) == '\0') {
      refuse_record(fmt::format("the tag of {} must be O, or B-, I-, E- or S- and a name, not {}",
                                quote(word), quote(tag)));
    }
    const int end = start + count_code_points(word);
    if (at > 1 && continues(tags[at - 2], tag)) {
      slots.back().value.append(" ").append(word);
      slots.back().offsets = {slots.back().offsets.value_or(Offsets{}).start, end};
    } else if (role_of(tag) != 'O') {
      slots.push_back({std::string(tag.substr(2)), std::string(word), {}, Offsets{start, end}});
    }
    record.input.append(at > 1 ? " " : "").append(word);
    start = end + 1;
  }
  record.frame.domains.push_back({only_domain, std::move(intents)});
  return record;
}

bool is_tagged_word(std::string_view line) {
  const Words words = words_of(line);
  return words.size() == 2 && role_of(words[1]) != '\0';
}

void read_blocks(LineReader& lines, Corpus& corpus,
                 const std::function<Record(const std::vector<Line>&)>& read) {
  std::vector<Line> block;
  for (bool more = true; more;) {
    std::optional<Line> line = lines.next();
    more = line.has_value();
    if (line && !line->blank()) {
      block.push_back(std::move(*line));
    } else if (!block.empty()) {
      corpus.add(lines.place(block.front().number), [&] { return read(block); });
      block.clear();
    }
  }
}

void read_bio_blocks(LineReader& lines, const ReaderContext& context) {
  read_blocks(lines, context.corpus, read_block);
}

void read_bio_folder(const std::filesystem::path& folder, Corpus& corpus) {
  LineReader texts(folder / bio_files[0], Limits::line_bytes);
  LineReader tags(folder / bio_files[1], Limits::line_bytes);
  LineReader intents(folder / bio_files[2], Limits::line_bytes);
  const auto next = [](LineReader& lines) {
    std::optional<Line> line = lines.next();
    while (line && line->blank()) {
      line = lines.next();
    }
    return line;
  };
  for (std::size_t rows = 0;; ++rows) {
    const std::optional<Line> text = next(texts);
    const std::optional<Line> tag = next(tags);
    const std::optional<Line> intent = next(intents);
    if (!text && !tag && !intent) {
      return;
    }
    if (!text || !tag || !intent) {
      const LineReader& shorter = text ? (tag ? intents : tags) : texts;
      throw Error(fmt::format("{} ends after {} rows, and a file beside it has more",
                              shorter.name(), rows));
    }
    const auto read = [words = *text, marks = *tag, names = *intent] {
      for (const Line* line : {&words, &marks, &names}) {
        line->check();
      }
      return tagged_record(words_of(words.text), words_of(marks.text), names.text);
    };
    corpus.add(texts.place(text->number), read);
  }
}

}  // namespace espalier
