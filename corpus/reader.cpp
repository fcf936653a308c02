#include "corpus/reader.h"

#include <format>

#include "corpus/mac_slu.h"
#include "corpus/record_json.h"
#include "corpus/topv2.h"
#include "ontology/limits.h"
#include "text/lines.h"
#include "text/unicode.h"

namespace espalier {
namespace {

DataFormat format_of(const std::string& first_line) {
  if (first_line.find('\t') != std::string::npos &&
      first_line[skip_white_space(first_line, 0)] != '{') {
    return DataFormat::topv2;
  }
  const bool mac_slu = is_object_with(first_line, "query") && !is_object_with(first_line, "input");
  return mac_slu ? DataFormat::mac_slu : DataFormat::records;
}

std::optional<Record> read_row(const Line& line, DataFormat format) {
  line.check();
  if (format == DataFormat::topv2) {
    return read_topv2(line.text);
  }
  const Json row = parse_object(line.text);
  return format == DataFormat::mac_slu ? read_mac_slu(row)
                                       : Record{text_member(row, "input"), read_semantics(row)};
}

/// An ontology could not hold an empty name.
void check_names(const Frame& frame) {
  const auto check = [](const std::string& name, const char* kind) {
    if (name.empty()) {
      throw InputError("invalid_record", std::format("the name of {} is empty", kind));
    }
  };
  for (const Domain& domain : frame.domains) {
    check(domain.name, "a domain");
    for (const Intent& intent : domain.intents) {
      check(intent.name, "an intent");
      for (const Slot& slot : intent.slots) {
        check(slot.name, "a slot");
      }
    }
  }
}

void read_file(const std::filesystem::path& path, std::optional<DataFormat> format,
               Corpus& corpus) {
  const std::size_t records_before = corpus.records.size();
  const std::size_t problems_before = corpus.problems.size();
  LineReader lines(path, limits::line_bytes);
  while (const std::optional<Line> line = lines.next()) {
    if (line->blank()) {
      continue;
    }
    format = format ? *format : format_of(line->text);
    if (format == DataFormat::topv2 && is_topv2_header(line->text)) {
      continue;
    }
    const std::string place = std::format("{}:{}", lines.name(), line->number);
    try {
      if (std::optional<Record> record = read_row(*line, *format)) {
        check_names(record->frame);
        record->place = place;
        corpus.records.push_back(std::move(*record));
      } else {
        corpus.problems.push_back(
            {Problem::Severity::warning, place, "left out: a slot has no words"});
      }
    } catch (const InputError& error) {
      corpus.problems.push_back({Problem::Severity::error, place, error.what()});
    }
  }
  if (corpus.records.size() == records_before) {
    if (corpus.problems.size() == problems_before) {
      throw Error(lines.name() + " has no rows");
    }
    const Problem& first = corpus.problems[problems_before];
    throw Error(std::format("{}: {}; no row of the file reads as records, TOPv2 or MAC-SLU",
                            first.place, first.message));
  }
}

}  // namespace

Corpus read_corpus(const std::vector<std::filesystem::path>& paths,
                   std::optional<DataFormat> format) {
  Corpus corpus;
  for (const std::filesystem::path& path : paths) {
    read_file(path, format, corpus);
  }
  return corpus;
}

}  // namespace espalier
