#include "corpus/formats.h"

#include <fmt/format.h>
#include <array>

#include "corpus/formats/alexa.h"
#include "corpus/formats/bio.h"
#include "corpus/formats/clinc.h"
#include "corpus/formats/conll.h"
#include "corpus/formats/hassil.h"
#include "corpus/formats/inline_rows.h"
#include "corpus/formats/luis.h"
#include "corpus/formats/mac_slu.h"
#include "corpus/formats/massive.h"
#include "corpus/formats/mivs.h"
#include "corpus/formats/rasa_older.h"
#include "corpus/formats/rasa_yaml.h"
#include "corpus/formats/snips.h"
#include "corpus/formats/snips_yaml.h"
#include "corpus/formats/topv2.h"
#include "io/json_rows.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "records/record_json.h"

namespace espalier {
namespace {

/// For a reader that needs nothing but the file.
template <void (*read)(LineReader&, Corpus&)>
void read_alone(LineReader& lines, const ReaderContext& context) {
  read(lines, context.corpus);
}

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

template <void (*read)(LineReader&, Agent&, Corpus&)>
void read_into_agent(LineReader& lines, const ReaderContext& context) {
  read(lines, context.agent, context.corpus);
}

template <void (*read)(LineReader&, RasaReader&, Corpus&)>
void read_older_rasa(LineReader& lines, const ReaderContext& context) {
  read(lines, context.rasa, context.corpus);
}

void read_rasa(LineReader& lines, const ReaderContext& context) {
  read_rasa_yaml(lines, context.one_of_several, context.rasa, context.corpus);
}

void refuse_lone_file(LineReader& lines, const ReaderContext& /*context*/) {
  throw Error(lines.name() + " is one file, and a Dialogflow agent is a folder; unpack its export");
}

void read_hassil(LineReader& lines, const ReaderContext& context) {
  context.hassil.read(lines);
}

void read_table(LineReader& lines, const ReaderContext& context) {
  read_intent_table(lines, context.columns, context.corpus);
}

}  // namespace

std::span<const FormatEntry> data_formats() {
  using enum DataFormat;
  static constexpr auto all = std::to_array<FormatEntry>({
      {records, "records", "records", read_json_rows<read_record, true>},
      {inline_rows, "inline", "inline rows", read_alone<read_inline_rows>},
      {mivs, "mivs", "MIVS", read_json_rows<read_record, true>},
      {topv2, "topv2", "TOPv2", read_alone<read_topv2>},
      {top, "top", "TOP", read_alone<read_top>},
      {mac_slu, "mac-slu", "MAC-SLU", read_json_rows<read_mac_slu>},
      {massive, "massive", "MASSIVE", read_json_rows<read_massive>},
      {clinc, "clinc", "CLINC150", read_alone<read_clinc>},
      {bio, "bio", "BIO", read_alone<read_bio_blocks>},
      {conll, "conll", "CoNLL", read_alone<read_conll>},
      {table, "table", "a table of intents", read_table},
      {rasa, "rasa", "Rasa's YAML", read_rasa},
      {rasa_markdown, "rasa-markdown", "Rasa's Markdown", read_older_rasa<read_rasa_markdown>},
      {rasa_json, "rasa-json", "Rasa's JSON", read_older_rasa<read_rasa_json>},
      {snips, "snips", "Snips' JSON", read_into_agent<read_snips>},
      {snips_yaml, "snips-yaml", "Snips' YAML", read_into_agent<read_snips_yaml>},
      {dialogflow, "dialogflow", "a Dialogflow agent", refuse_lone_file},
      {luis, "luis", "a LUIS app", read_into_agent<read_luis>},
      {alexa, "alexa", "an Alexa skill's model", read_into_agent<read_alexa>},
      {hassil, "hassil", "hassil's templates", read_hassil},
  });
  return all;
}

std::string format_names() {
  std::vector<std::string> names;
  std::ranges::transform(data_formats(), std::back_inserter(names), &FormatEntry::name);
  return join(names, ", ");
}

}  // namespace espalier
