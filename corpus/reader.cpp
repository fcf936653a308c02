#include "corpus/reader.h"

#include <algorithm>
#include <format>

#include "corpus/assign.h"
#include "corpus/bio.h"
#include "corpus/mac_slu.h"
#include "corpus/record_json.h"
#include "corpus/topv2.h"
#include "ontology/limits.h"
#include "text/lines.h"
#include "text/unicode.h"

namespace espalier {
namespace {

DataFormat format_of(const std::string& first_line) {
  if (is_tagged_word(first_line)) {
    return DataFormat::bio;
  }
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
  return format == DataFormat::mac_slu ? read_mac_slu(row) : read_record(row);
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

void add_row(const Line& line, const std::string& source, DataFormat format, Corpus& corpus) {
  const std::string place = std::format("{}:{}", source, line.number);
  try {
    if (std::optional<Record> record = read_row(line, format)) {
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

/// Returns the format that the source turned out to have, if it has a line.
std::optional<DataFormat> read_source(const std::filesystem::path& path,
                                      std::optional<DataFormat> format, Corpus& corpus) {
  if (is_bio_folder(path) && format.value_or(DataFormat::bio) == DataFormat::bio) {
    read_bio_folder(path, corpus);
    return DataFormat::bio;
  }
  LineReader lines(path, limits::line_bytes);
  while (std::optional<Line> line = lines.next()) {
    if (line->blank()) {
      continue;
    }
    format = format ? *format : format_of(line->text);
    if (format == DataFormat::bio) {
      read_bio_blocks(std::move(*line), lines, corpus);
    } else if (format != DataFormat::topv2 || !is_topv2_header(line->text)) {
      add_row(*line, lines.name(), *format, corpus);
    }
  }
  return format;
}

}  // namespace

Corpus read_corpus(const std::vector<std::filesystem::path>& paths,
                   std::optional<DataFormat> format) {
  Corpus corpus;
  std::vector<std::size_t> unassigned;
  for (const std::filesystem::path& path : paths) {
    const std::size_t records_before = corpus.records.size();
    const std::size_t problems_before = corpus.problems.size();
    if (read_source(path, format, corpus) == DataFormat::bio) {
      for (std::size_t row = records_before; row < corpus.records.size(); ++row) {
        unassigned.push_back(row);
      }
    }
    if (corpus.records.size() > records_before) {
      continue;
    }
    if (corpus.problems.size() == problems_before) {
      throw Error((path == "-" ? "standard input" : path.string()) + " has no rows");
    }
    const Problem& first = corpus.problems[problems_before];
    throw Error(std::format("{}: {}; no row of the file reads as records, TOPv2, MAC-SLU or BIO",
                            first.place, first.message));
  }
  std::vector<Record*> rows;
  std::ranges::transform(unassigned, std::back_inserter(rows),
                         [&](std::size_t row) { return &corpus.records[row]; });
  assign_slots(rows);
  return corpus;
}

}  // namespace espalier
