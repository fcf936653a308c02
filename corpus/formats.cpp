#include "corpus/formats.h"

#include <fmt/format.h>
#include <array>

#include "corpus/formats/bio.h"
#include "corpus/formats/clinc.h"
#include "corpus/formats/conll.h"
#include "corpus/formats/hassil.h"
#include "corpus/formats/inline_rows.h"
#include "corpus/formats/mac_slu.h"
#include "corpus/formats/massive.h"
#include "corpus/formats/mivs.h"
#include "corpus/formats/rasa.h"
#include "corpus/formats/snips.h"
#include "corpus/formats/topv2.h"
#include "io/json_rows.h"
#include "io/quoting.h"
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

void read_rasa(LineReader& lines, const ReaderContext& context) {
  context.rasa.read(lines);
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
      {mac_slu, "mac-slu", "MAC-SLU", read_json_rows<read_mac_slu>},
      {massive, "massive", "MASSIVE", read_json_rows<read_massive>},
      {clinc, "clinc", "CLINC150", read_alone<read_clinc>},
      {bio, "bio", "BIO", read_alone<read_bio_blocks>},
      {conll, "conll", "CoNLL", read_alone<read_conll>},
      {table, "table", "a table of intents", read_table},
      {rasa, "rasa", "Rasa's YAML", read_rasa},
      {snips, "snips", "Snips' JSON", read_alone<read_snips>},
      {hassil, "hassil", "hassil's templates", read_hassil},
  });
  return all;
}

}  // namespace espalier
