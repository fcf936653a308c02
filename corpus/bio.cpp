#include "corpus/bio.h"

#include <format>

#include "ontology/limits.h"
#include "ontology/names.h"
#include "text/unicode.h"

namespace espalier {
namespace {

/// These files name no domain.
constexpr const char* only_domain = "general";

using Words = std::vector<std::string_view>;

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

bool is_tag(std::string_view word) {
  return word == "O" || (word.size() > 2 && (word.starts_with("B-") || word.starts_with("I-")));
}

[[noreturn]] void refuse(const std::string& cause) {
  throw InputError("invalid_record", cause);
}

std::vector<Intent> read_intents(std::string_view line) {
  const Words words = words_of(line);
  if (words.size() != 1) {
    refuse("expected the row's intents, joined by #, not " + quote(line));
  }
  std::vector<Intent> intents;
  for (const std::string_view name : split(words.front(), '#')) {
    if (name.empty()) {
      refuse("the name of an intent is empty in " + quote(line));
    }
    intents.push_back({std::string(name)});
  }
  return intents;
}

/// An I tag that continues nothing begins a span, as the published scorers have it.
Record record_of(const Words& words, const Words& tags, std::vector<Intent> intents) {
  if (words.size() != tags.size() || words.empty()) {
    refuse(std::format("the row has {} words and {} tags", words.size(), tags.size()));
  }
  Record record{.flat = true};
  std::vector<Slot>& slots = intents.front().slots;
  int start = 0;
  for (std::size_t at = 0; const std::string_view word : words) {
    const std::string_view tag = tags[at++];
    if (!is_tag(tag)) {
      refuse(std::format("the tag of {} must be O, B-NAME or I-NAME, not {}", quote(word),
                         quote(tag)));
    }
    const int end = start + count_code_points(word);
    if (tag.starts_with("I-") && at > 1 && tags[at - 2].substr(1) == tag.substr(1)) {
      slots.back().value.append(" ").append(word);
      slots.back().offsets = {slots.back().offsets.value_or(Offsets{}).start, end};
    } else if (tag != "O") {
      slots.push_back({std::string(tag.substr(2)), std::string(word), {}, Offsets{start, end}});
    }
    record.input.append(at > 1 ? " " : "").append(word);
    start = end + 1;
  }
  record.frame.domains.push_back({only_domain, std::move(intents)});
  return record;
}

/// Adds what `read` gives as the row at `place`, or else the problem that it throws.
void add_row(const std::string& place, const auto& read, Corpus& corpus) {
  try {
    corpus.records.push_back(read());
    corpus.records.back().place = place;
  } catch (const InputError& error) {
    corpus.problems.push_back({Problem::Severity::error, place, error.what()});
  }
}

Record read_block(const std::vector<Line>& block) {
  Words words;
  Words tags;
  for (const Line& line : block) {
    line.check();
    if (&line != &block.back()) {
      const Words both = words_of(line.text);
      if (both.size() != 2) {
        refuse(std::format("expected a word and its tag on line {}, not {}", line.number,
                           quote(line.text)));
      }
      words.push_back(both[0]);
      tags.push_back(both[1]);
    }
  }
  return record_of(words, tags, read_intents(block.back().text));
}

}  // namespace

bool is_tagged_word(std::string_view line) {
  const Words words = words_of(line);
  return words.size() == 2 && is_tag(words[1]);
}

bool is_bio_folder(const std::filesystem::path& path) {
  std::error_code unreadable;  // Opening it will say why.
  return std::filesystem::is_directory(path, unreadable) || path.filename() == "seq.in";
}

void read_bio_blocks(Line first, LineReader& lines, Corpus& corpus) {
  std::vector<Line> block = {std::move(first)};
  for (bool more = true; more;) {
    std::optional<Line> line = lines.next();
    more = line.has_value();
    if (line && !line->blank()) {
      block.push_back(std::move(*line));
    } else if (!block.empty()) {
      add_row(
          std::format("{}:{}", lines.name(), block.front().number),
          [&] { return read_block(block); }, corpus);
      block.clear();
    }
  }
}

std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path) {
  if (!is_bio_folder(path)) {
    return {path};
  }
  const std::filesystem::path folder =
      std::filesystem::is_directory(path) ? path : path.parent_path();
  return {folder / "seq.in", folder / "seq.out", folder / "label"};
}

void read_bio_folder(const std::filesystem::path& path, Corpus& corpus) {
  const std::vector<std::filesystem::path> files = files_behind(path);
  LineReader texts(files[0], limits::line_bytes);
  LineReader tags(files[1], limits::line_bytes);
  LineReader intents(files[2], limits::line_bytes);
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
      throw Error(std::format("{} ends after {} rows, and a file beside it has more",
                              shorter.name(), rows));
    }
    const auto read = [words = *text, marks = *tag, names = *intent] {
      for (const Line* line : {&words, &marks, &names}) {
        line->check();
      }
      return record_of(words_of(words.text), words_of(marks.text), read_intents(names.text));
    };
    add_row(std::format("{}:{}", texts.name(), text->number), read, corpus);
  }
}

}  // namespace espalier
