#include "corpus/formats/readers.h"

#include <re2/re2.h>

#include "io/quoting.h"

namespace espalier {
namespace {

Record read_pair(const Line& line, Split split) {
  line.check();
  const Json pair = parse_json(line.text);
  if (!pair.is_array() || pair.size() != 2 || !pair[0].is_string() || !pair[1].is_string()) {
    refuse_record("expected a text and its intent, as two strings");
  }
  Record record{.input = pair[0], .split = split};
  if (pair[1] != "oos") {
    record.frame.append(only_domain, {pair[1]});
  }
  return record;
}

}  // namespace

bool looks_like_clinc(std::string_view head) {
  static const RE2 start(R"re(^\{\s*"(oos_)?(train|val|test)"\s*:\s*\[\s*[\[\]])re");
  return RE2::PartialMatch(head, start);
}

void read_clinc(LineReader& lines, const ReaderContext& context) {
  for (const auto& [key, rows] : parts_of(lines.rest(), lines.name())) {
    const std::string name = key.starts_with("oos_") ? key.substr(4) : key;
    const std::optional<Split> split = name == "val" ? Split::dev : split_named(name);
    if (!split) {
      context.corpus.warn(lines.place(rows.number), "left out: " + quote(key) + " names no split");
      continue;
    }
    for (const JsonPart& row : parts_of(rows, lines.name(), /*open_objects=*/false)) {
      context.corpus.add(lines.place(row.line.number), [&] { return read_pair(row.line, *split); });
    }
  }
}

}  // namespace espalier
