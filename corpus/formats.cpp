#include "corpus/formats.h"

#include <fmt/format.h>
#include <array>

#include "corpus/formats/bio.h"
#include "corpus/formats/hassil.h"
#include "corpus/formats/inline_rows.h"
#include "corpus/formats/readers.h"
#include "io/json_rows.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "records/record_json.h"

namespace espalier {
namespace {

/// For JSON with an object for each row. Records may have MIVS's "pos" on their slots.
template <Record (*read)(const Json&), bool has_positions = false>
void read_json_rows(LineReader& lines, const ReaderContext& context) {
  Corpus& corpus = context.corpus;
  for (JsonRows rows(lines); const std::optional<Line> line = rows.next();) {
    const std::string place = lines.place(line->number);
    Json row;
    const auto read_row = [&row, &given = *line] {
      given.check();
      return read(row = parse_object(given.text));
    };
    if (!line->blank() && corpus.add(place, read_row) && has_positions &&
        line->text.find(R"("pos")") != std::string::npos) {
      for (const std::string& value : take_positions(row, corpus.records.back())) {
        corpus.warn(place,
                    fmt::format(R"(the "pos" of {} is not used: the input has other words there)",
                                quote(value)));
      }
    }
  }
}

void refuse_lone_file(LineReader& lines, const ReaderContext& /*context*/) {
  throw Error(lines.name() + " is one file, and a Dialogflow agent is a folder; unpack its export");
}

void read_hassil(LineReader& lines, const ReaderContext& context) {
  context.hassil.read(lines);
}

}  // namespace

std::span<const FormatEntry> data_formats() {
  using enum DataFormat;
  static constexpr auto all = std::to_array<FormatEntry>({
      {records, "records", "records", read_json_rows<read_record, true>},
      {inline_rows, "inline", "inline rows", read_inline_rows},
      {mivs, "mivs", "MIVS", read_json_rows<read_record, true>},
      {topv2, "topv2", "TOPv2", read_topv2},
      {top, "top", "TOP", read_top},
      {mac_slu, "mac-slu", "MAC-SLU", read_json_rows<read_mac_slu>},
      {massive, "massive", "MASSIVE", read_json_rows<read_massive>},
      {clinc, "clinc", "CLINC150", read_clinc},
      {bio, "bio", "BIO", read_bio_blocks},
      {conll, "conll", "CoNLL", read_conll},
      {table, "table", "a table of intents", read_intent_table},
      {rasa, "rasa", "Rasa's YAML", read_rasa_yaml},
      {rasa_markdown, "rasa-markdown", "Rasa's Markdown", read_rasa_markdown},
      {rasa_json, "rasa-json", "Rasa's JSON", read_rasa_json},
      {snips, "snips", "Snips' JSON", read_snips},
      {snips_yaml, "snips-yaml", "Snips' YAML", read_snips_yaml},
      {dialogflow, "dialogflow", "a Dialogflow agent", refuse_lone_file},
      {luis, "luis", "a LUIS app", read_luis},
      {alexa, "alexa", "an Alexa skill's model", read_alexa},
      {hassil, "hassil", "hassil's templates", read_hassil},
  });
  return all;
}

std::string format_names() {
  return join(names_of(data_formats()), ", ");
}

}  // namespace espalier
