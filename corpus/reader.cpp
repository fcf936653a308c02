#include "corpus/reader.h"

#include <algorithm>
#include <format>
#include <set>

#include "corpus/assign.h"
#include "corpus/formats/bio.h"
#include "corpus/formats/mac_slu.h"
#include "corpus/formats/massive.h"
#include "corpus/formats/mivs.h"
#include "corpus/formats/rasa.h"
#include "corpus/formats/snips.h"
#include "corpus/formats/topv2.h"
#include "corpus/json_rows.h"
#include "ontology/limits.h"
#include "ontology/names.h"

namespace espalier {
namespace {

void read_json_row(const Line& line, const std::string& place, DataFormat format, Corpus& corpus) {
  Json row;
  const bool added = corpus.add(place, [&] {
    line.check();
    row = parse_object(line.text);
    if (format == DataFormat::massive) {
      return read_massive(row);
    }
    return format == DataFormat::mac_slu ? read_mac_slu(row) : read_record(row);
  });
  if (added && (format == DataFormat::records || format == DataFormat::mivs) &&
      line.text.find(R"("pos")") != std::string::npos) {
    for (const std::string& value : take_positions(row, corpus.records.back())) {
      corpus.warn(place,
                  std::format(R"(the "pos" of {} is not used: the input has other words there)",
                              quote(value)));
    }
  }
}

class Reader {
 public:
  void read(const std::filesystem::path& path, std::optional<DataFormat> format,
            std::optional<Split> split) {
    const std::size_t first_row = corpus_.records.size();
    const std::size_t first_problem = corpus_.problems.size();
    const std::string name = path == "-" ? "standard input" : path.string();
    bool has_nlu = false;
    for (const Source& source : sources_in(path, format)) {
      const DataFormat found = read(source, has_nlu);
      for (std::size_t row = formats_.size(); row < corpus_.records.size(); ++row) {
        formats_.push_back(found);
        corpus_.records[row].split = source.split ? source.split : corpus_.records[row].split;
      }
    }
    // Rasa's synonyms may have a file to themselves.
    if (corpus_.records.size() == first_row && !has_nlu) {
      refuse_as_empty(name, first_problem);
    }
    if (split) {
      keep_only(*split, first_row, name);
    }
  }

  Corpus finish() && {
    if (corpus_.records.empty()) {
      refuse_as_empty("the data", 0);
    }
    rasa_.declare_entities();
    assign_slots(rows_of(DataFormat::bio), LabelOrder::spoken);
    assign_slots(rows_of(DataFormat::rasa), LabelOrder::any);
    for (const DataFormat format : {DataFormat::rasa, DataFormat::snips}) {
      for (Record* row : rows_of(format)) {
        resolve_values(row->frame.domains.front());
      }
    }
    return std::move(corpus_);
  }

 private:
  DataFormat read(const Source& source, bool& has_nlu) {
    if (source.is_folder) {
      read_bio_folder(source.path, corpus_);
      return DataFormat::bio;
    }
    LineReader lines(source.path, Limits::line_bytes);
    const DataFormat format = source.format ? *source.format : format_of(lines);
    switch (format) {
      case DataFormat::bio:
        read_bio_blocks(lines, corpus_);
        break;
      case DataFormat::topv2:
        read_topv2(lines, corpus_);
        break;
      case DataFormat::snips:
        read_snips(lines, corpus_);
        break;
      case DataFormat::rasa:
        has_nlu |= rasa_.read(lines);
        break;
      default:
        for (JsonRows rows(lines); const std::optional<Line> line = rows.next();) {
          if (!line->blank()) {
            read_json_row(*line, lines.place(line->number), format, corpus_);
          }
        }
    }
    return format;
  }

  [[noreturn]] void refuse_as_empty(const std::string& name, std::size_t first_problem) const {
    const auto problems = std::span(corpus_.problems).subspan(first_problem);
    if (problems.empty()) {
      throw Error(name + " has no rows");
    }
    const Problem& first = *std::ranges::max_element(problems, {}, &Problem::severity);
    throw Error(std::format("{}: {}; no row of {} could be read (--input-format names its format)",
                            first.place, first.message, name));
  }

  void keep_only(Split split, std::size_t first_row, const std::string& name) {
    std::vector<Record>& records = corpus_.records;
    std::set<Split> present;
    for (const Record& record : std::span(records).subspan(first_row)) {
      if (record.split) {
        present.insert(*record.split);
      }
    }
    if (present.size() < 2) {
      return;
    }
    if (!present.contains(split)) {
      throw Error(std::format("{} has several splits, but none is {}; --split chooses another",
                              name, name_of(split)));
    }
    std::size_t kept = first_row;
    for (std::size_t row = first_row; row < records.size(); ++row) {
      if (records[row].split == split) {
        std::swap(records[kept], records[row]);
        formats_[kept++] = formats_[row];
      }
    }
    corpus_.problems.push_back({Problem::Severity::note, name,
                                std::format("using its {} {} rows, of {}", kept - first_row,
                                            name_of(split), records.size() - first_row)});
    records.resize(kept);
    formats_.resize(kept);
  }

  std::vector<Record*> rows_of(DataFormat format) {
    std::vector<Record*> rows;
    for (std::size_t row = 0; row < formats_.size(); ++row) {
      if (formats_[row] == format) {
        rows.push_back(&corpus_.records[row]);
      }
    }
    return rows;
  }

  void resolve_values(Domain& domain) {
    Entities& entities = corpus_.entities;
    for (Intent& intent : domain.intents) {
      for (Slot& slot : intent.slots) {
        entities.by_name.at(*entities.name_for(domain.name, intent.name, slot.name)).resolve(slot);
      }
    }
  }

  Corpus corpus_;
  /// Of each record.
  std::vector<DataFormat> formats_;
  RasaReader rasa_{corpus_};
};

}  // namespace

Corpus read_corpus(const std::vector<std::filesystem::path>& paths,
                   std::optional<DataFormat> format, std::optional<Split> split) {
  if (paths.empty()) {
    return {};
  }
  Reader reader;
  for (const std::filesystem::path& path : paths) {
    reader.read(path, format, split);
  }
  return std::move(reader).finish();
}

}  // namespace espalier
