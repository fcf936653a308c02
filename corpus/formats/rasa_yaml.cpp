#include "corpus/formats/readers.h"

#include <re2/re2.h>

#include "corpus/formats/rasa.h"
#include "corpus/formats/yaml.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "io/unicode.h"

namespace espalier {
namespace {

using Placed = RasaReader::Placed;
using enum Problem::Severity;

/// In a file that is all ASCII, Rasa reads Python's escapes for other characters anywhere. In any
/// other, only a pair of surrogates needs reading, since YAML's own escapes lack those.
std::string with_escapes_read(std::string_view text) {
  static const RE2 next(
      R"((?s)(.*?)(\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\U00(?:0[[:xdigit:]]|10)[[:xdigit:]]{4}))");
  const bool ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  std::string read;
  for (std::string before, escape; RE2::Consume(&text, next, &before, &escape);) {
    read += before;
    const bool is_pair = escape.size() == 12;
    const int code = escape.size() > 2 ? std::stoi(escape.substr(2), nullptr, 16) : 0;
    if (is_pair) {
      read += unquote('"' + escape + '"');
    } else if (ascii && code >= 0xA0 && (code < 0xD800 || code > 0xDFFF)) {
      append_code_point(read, code);
    } else {
      read += escape;
    }
  }
  return read.append(text);
}

/// The entries of one file's `nlu`.
class NluItems {
 public:
  NluItems(const std::string& text, const LineReader& lines, Corpus& corpus)
      : text_(text), lines_(lines), corpus_(corpus) {}

  std::string place_of(const YAML::Node& node, int lines_on = 0) const {
    return lines_.place(node.Mark().line + 1 + lines_on);
  }

  /// The key that says what `item` is, and the name under it.
  static std::pair<std::string, std::string> kind_and_name(const YAML::Node& item) {
    const std::vector<std::string> kinds = {"intent", "synonym", "lookup", "regex"};
    std::vector<std::pair<std::string, std::string>> found;
    std::string hint;
    int lists = 0;
    for (auto entry = item.begin(); item.IsMap() && entry != item.end(); ++entry) {
      const std::string key = entry->first.Scalar();
      if (std::ranges::count(kinds, key) > 0) {
        found.emplace_back(key, trim(entry->second.Scalar()));
      }
      lists += key == "examples" ? 1 : 0;
      hint = hint.empty() ? suggestion(key, kinds) : hint;
    }
    if (found.empty()) {
      refuse_record("expected an intent, a synonym, a lookup or a regex" + hint);
    }
    if (found.size() > 1 || lists != 1) {
      refuse_record(
          R"(an item of "nlu" must have one name and one "examples"; each begins with a dash)");
    }
    check_utf8(found.front().second);
    return found.front();
  }

  /// Either a block of lines that start with a dash, or a list with the key `text`.
  std::vector<Placed> examples_of(const YAML::Node& item) const {
    const YAML::Node written = item["examples"];
    std::vector<Placed> examples;
    if (written.IsScalar()) {
      add_block(written, examples);
    }
    for (auto each = written.begin(); written.IsSequence() && each != written.end(); ++each) {
      const YAML::Node entry = *each;
      if (const YAML::Node text = entry.IsMap() ? entry["text"] : entry; text && text.IsScalar()) {
        add(text.Scalar(), place_of(entry), examples);
      } else {
        corpus_.problems.push_back({error, place_of(entry), R"(expected an example under "text")"});
      }
    }
    if (examples.empty()) {
      corpus_.warn(place_of(item), "left out: this has no examples");
    }
    return examples;
  }

 private:
  void add_block(const YAML::Node& block, std::vector<Placed>& examples) const {
    const auto at = static_cast<std::size_t>(block.Mark().pos);
    const char style = at < text_.size() ? text_[at] : ' ';
    if (style == '>') {
      refuse_record("after >, YAML runs the examples together; write | instead");
    }
    for (int index = 0; const std::string_view line : split(block.Scalar(), '\n')) {
      const std::string place = place_of(block, style == '|' ? ++index : 0);
      if (const std::string_view text = trim(line); text.starts_with('-')) {
        add(text.substr(1), place, examples);
      } else if (!text.empty() && !text.starts_with('#')) {
        corpus_.problems.push_back({error, place, "an example must start with a dash"});
      }
    }
  }

  void add(std::string_view text, const std::string& place, std::vector<Placed>& examples) const {
    corpus_.attempt(place, [&] {
      check_utf8(text);  // YAML's escapes can spell any bytes.
      examples.push_back({std::string(trim(text)), place});
    });
  }

  const std::string& text_;
  const LineReader& lines_;
  Corpus& corpus_;
};

void read_nlu(const YAML::Node& file, const NluItems& items, RasaReader& rasa, Corpus& corpus) {
  const auto read_item = [&](const YAML::Node& item) {
    const auto [kind, name] = NluItems::kind_and_name(item);
    rasa.add_item(kind, {name, items.place_of(item)}, items.examples_of(item));
  };
  for (auto section = file.begin(); file.IsMap() && section != file.end(); ++section) {
    if (const std::string key = section->first.Scalar(); key != "nlu") {
      if (const std::string hint = suggestion(key, {"nlu"}); !hint.empty()) {
        corpus.warn(items.place_of(section->first), "left out: " + quote(key) + hint);
      }
      continue;
    }
    const YAML::Node list = section->second;
    if (!list.IsSequence() && !list.IsNull()) {
      throw Error(items.place_of(list) +
                  R"(: "nlu" must be a list, each item of which begins with a dash)");
    }
    for (const YAML::Node& item : list) {
      corpus.attempt(items.place_of(item), [&] { read_item(item); });
    }
  }
}

}  // namespace

void read_rasa_yaml(LineReader& lines, const ReaderContext& context) {
  static const RE2 examples(R"((?m)^\s*(nlu\s*:|examples\s*:))");
  bool has_examples = RE2::PartialMatch(lines.peek(), examples);
  try {
    const std::string text = with_escapes_read(lines.rest().text);
    has_examples = RE2::PartialMatch(text, examples);
    const YAML::Node file = load_yaml(text, lines.name());
    context.rasa.settings().read(file, lines);
    read_nlu(file, NluItems(text, lines, context.corpus), context.rasa, context.corpus);
  } catch (const Error& fault) {
    if (has_examples || !context.one_of_several) {
      throw;
    }
    context.corpus.warn(lines.name(), std::string("left out: ") + fault.what());
  }
}

}  // namespace espalier
