#include "corpus/formats/readers.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "corpus/formats/follower.h"
#include "corpus/formats/rasa.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "io/unicode.h"
#include "text/utterance.h"

namespace espalier {
namespace {

using Examples = std::vector<RasaReader::Placed>;

/// The lines of a lookup table's own file. Its path is from the project's folder, which is one of
/// those above `source`. Throws InputError if it is in none.
Examples lookup_in_file(const std::string& name, const std::filesystem::path& source) {
  const bool inside = !name.starts_with('/') && name.find("..") == std::string::npos;
  std::error_code unusable;
  for (auto folder = absolute(source).parent_path(); inside && folder.has_relative_path();
       folder = folder.parent_path()) {
    if (!is_regular_file(folder / name, unusable)) {
      continue;
    }
    Examples entries;
    for (LineReader lines(folder / name, Limits::line_bytes); const auto line = lines.next();) {
      line->check();
      if (!line->blank()) {
        entries.push_back({std::string(trim(line->text)), lines.place(line->number)});
      }
    }
    return entries;
  }
  refuse_record("there is no file " + quote(name) + " for this lookup table within the project");
}

/// With their line endings kept, so that lines keep their numbers.
std::string without_comments(std::string_view text) {
  static const RE2 next(R"((?s)(.*?)(<!--.*?--!*>))");
  std::string kept;
  for (std::string before, comment; RE2::Consume(&text, next, &before, &comment);) {
    kept.append(before).append(std::ranges::count(comment, '\n'), '\n');
  }
  return kept.append(text);
}

/// Whether `value` stands in `text` so near to the words of `slot` that its offsets may be a slip.
bool is_cut_off(const Slot& slot, const std::string& value, const std::string& text) {
  const int start = slot.offsets.value_or(Offsets{}).start;
  return std::ranges::any_of(
             std::array{-2, -1, 0, 1, 2},
             [&](int shift) {
               return start + shift >= 0 &&
                      slice(text, {start + shift, start + shift + count_code_points(value)}) ==
                          value;
             }) &&
         slot.value.find(value) == std::string::npos;
}

RasaExample example_in(const Json& written) {
  RasaExample example{text_member(written, "text")};
  check_length(example.text);
  std::vector<std::pair<Slot, Json>> found;
  for (const Json& entity : list_member(written, "entities")) {
    const auto offset = [&](const char* key) {
      const bool usable = has(entity, key) && entity[key].is_number_unsigned() &&
                          entity[key] <= Limits::utterance_bytes;
      return usable ? entity[key].get<int>() : -1;
    };
    const Offsets offsets{offset("start"), offset("end")};
    const std::optional<Slot> slot =
        offsets.start < 0 ? std::nullopt : trimmed_slot(example.text, offsets);
    if (!slot) {
      refuse_record(R"(an entity's "start" and "end" hold no words of the text)");
    }
    Json& attributes = found.emplace_back(*slot, Json::object()).second;
    for (const char* key : {"entity", "role", "group", "value"}) {
      attributes[key] = entity.value(key, Json());
    }
    if (attributes["value"].is_string() &&
        trim(attributes["value"].get<std::string>()) == slot->value) {
      attributes.erase("value");
    } else if (attributes["value"].is_string() &&
               is_cut_off(*slot, attributes["value"], example.text)) {
      example.warnings.push_back(
          fmt::format("the offsets of {} hold {}, which is read as a synonym",
                      print_json(attributes["value"]), quote(slot->value)));
    }
  }
  std::ranges::stable_sort(found, {}, [](const auto& each) { return each.first.offsets; });
  for (const auto& [slot, attributes] : found) {
    example.add_slot(attributes, slot.value, slot.offsets.value_or(Offsets{}));
  }
  return example;
}

Examples texts_under(const Json& item, const char* key, const std::string& place) {
  Examples texts;
  for (const Json& text : list_member(item, key)) {
    texts.push_back({text.is_string() ? text.get<std::string>() : print_json(text), place});
  }
  return texts;
}

}  // namespace

bool looks_like_rasa_markdown(std::string_view head) {
  static const RE2 heading(R"((?i)(^|[\r\n])[ \t]*##[ \t]*(intent|synonym|lookup|regex)[ \t]*:)");
  return RE2::PartialMatch(head, heading);
}

void read_rasa_markdown(LineReader& lines, const ReaderContext& context) {
  static const RE2 heading(R"(##\s*(.+?)\s*:\s*(.*))");
  static const RE2 item(R"([-*+]\s*(.*))");
  const std::vector<std::string> kinds = {"intent", "synonym", "lookup", "regex"};
  const Line document = lines.rest();
  const std::string text = without_comments(document.text);
  std::string kind;
  RasaReader::Placed name;
  Examples examples;
  const auto end_section = [&] {
    if (std::ranges::count(kinds, kind) > 0) {
      context.rasa.add_item(kind, name, std::exchange(examples, {}));
    }
    examples.clear();
  };
  for (std::size_t number = document.number; const std::string_view whole : split(text, '\n')) {
    const std::string place = lines.place(number++);
    const std::string line(trim(whole));
    context.corpus.attempt(place, [&] {
      if (std::string words; line.starts_with("##") && line.find(':') == std::string::npos) {
        context.corpus.warn(place, "this heading has no colon, so the section before it goes on");
      } else if (line.starts_with("##")) {
        end_section();
        kind = "unknown";
        name.place = place;
        if (!RE2::FullMatch(line, heading, &kind, &name.text) ||
            std::ranges::count(kinds, kind) == 0) {
          refuse_record(
              "left out, with its lines: a heading is like ## intent:greet, with intent, synonym, "
              "lookup or regex" +
              suggestion(kind, kinds));
        }
      } else if (!kind.empty() && RE2::FullMatch(line, item, &words)) {
        examples.push_back({words, place});
      } else if (kind == "lookup" && !line.empty() && !line.starts_with('#')) {
        std::ranges::move(lookup_in_file(line, lines.name()), std::back_inserter(examples));
      } else if (!line.empty() && !line.starts_with('#')) {
        context.corpus.warn(place,
                            "left out: an example starts with a dash, and stands under a heading");
      }
    });
  }
  end_section();
}

void read_rasa_json(LineReader& lines, const ReaderContext& context) {
  const std::vector<JsonPart> sections = parts_under(lines.rest(), "rasa_nlu_data", lines.name());
  if (sections.empty()) {
    throw Error(lines.name() + R"( has nothing under "rasa_nlu_data")");
  }
  const auto read_item = [&](const std::string& section, const Json& item,
                             const std::string& place) {
    if (section.ends_with("_examples") && !has(item, "intent")) {
      context.corpus.warn(place, "left out: this example has no intent");
    } else if (section.ends_with("_examples")) {
      context.rasa.add_example(text_member(item, "intent"), place,
                               [&] { return example_in(item); });
    } else if (section == "entity_synonyms") {
      context.rasa.add_item("synonym", {text_member(item, "value"), place},
                            texts_under(item, "synonyms", place));
    } else if (section == "regex_features") {
      context.rasa.add_item("regex", {text_member(item, "name"), place},
                            {{text_member(item, "pattern"), place}});
    } else if (section == "lookup_tables") {
      const bool in_file = item.value("elements", Json()).is_string();
      context.rasa.add_item("lookup", {text_member(item, "name"), place},
                            in_file ? lookup_in_file(item["elements"], lines.name())
                                    : texts_under(item, "elements", place));
    } else {
      refuse_record("left out: Rasa has no section " + quote(section));
    }
  };
  for (const JsonPart& section : sections) {
    for (const JsonPart& part : parts_of(section.line, lines.name(), /*open_objects=*/false)) {
      const std::string place = lines.place(part.line.number);
      context.corpus.attempt(place,
                             [&] { read_item(section.key, parse_object(part.line.text), place); });
    }
  }
}

}  // namespace espalier
