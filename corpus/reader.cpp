#include "corpus/reader.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "corpus/assign.h"
#include "corpus/formats.h"
#include "corpus/formats/bio.h"
#include "corpus/formats/hassil.h"
#include "corpus/formats/rasa.h"
#include "io/limits.h"
#include "io/strings.h"
#include "records/record_json.h"

namespace espalier {
namespace {

class Reader {
 public:
  explicit Reader(const Columns& columns) : columns_(columns) {}

  void read(const std::filesystem::path& path, std::optional<DataFormat> format) {
    const std::size_t first_row = corpus_.records.size();
    const std::size_t first_problem = corpus_.problems.size();
    names_.push_back(path == "-" ? "standard input" : path.string());
    bool is_rasa = false;
    bool is_hassil = false;
    for (const Source& source : sources_in(path, format)) {
      const DataFormat found = read(source);
      is_rasa |= found == DataFormat::rasa;
      is_hassil |= found == DataFormat::hassil;
      for (std::size_t row = formats_.size(); row < corpus_.records.size(); ++row) {
        formats_.push_back(found);
        corpus_.records[row].split = source.split ? source.split : corpus_.records[row].split;
      }
    }
    if (is_rasa) {
      for (const std::filesystem::path& file : older_rasa_files(path)) {
        corpus_.warn(file.string(), "left out: of Rasa's formats, only YAML is read");
      }
    } else if (!is_hassil && corpus_.records.size() == first_row) {
      // Those two have files of only synonyms, lists or rules.
      refuse_as_empty(names_.back(), first_problem);
    }
  }

  Corpus finish(std::optional<Split> split) && {
    const std::string name = names_.size() == 1 ? names_.front() : "the data";
    hassil_.declare_templates();
    if (corpus_.records.empty() && corpus_.entities.templates.domains.empty()) {
      refuse_as_empty(name, 0);
    }
    if (split) {
      keep_only(*split, name);
    }
    rasa_.declare_entities(rows_of(DataFormat::rasa));
    assign_slots(rows_of(DataFormat::bio), LabelOrder::spoken);
    assign_slots(rows_of(DataFormat::conll), LabelOrder::spoken);
    assign_slots(rows_of(DataFormat::rasa), LabelOrder::any);
    for (const DataFormat format : {DataFormat::rasa, DataFormat::snips}) {
      for (Record* row : rows_of(format)) {
        resolve_values(row->frame.domains.front());
        row->defers_to_lists = true;
      }
    }
    return std::move(corpus_);
  }

 private:
  DataFormat read(const Source& source) {
    if (source.is_folder) {
      read_bio_folder(source.path, corpus_);
      return DataFormat::bio;
    }
    LineReader lines(source.path, Limits::line_bytes);
    if (source.is_settings) {
      rasa_.read_settings(lines);
      return DataFormat::rasa;
    }
    const bool has_columns = columns_.text || columns_.intent;
    const DataFormat format = source.format ? *source.format : format_of(lines, has_columns);
    std::ranges::find(data_formats(), format, &FormatEntry::format)
        ->read(lines, {corpus_, columns_, rasa_, hassil_});
    return format;
  }

  [[noreturn]] void refuse_as_empty(const std::string& name, std::size_t first_problem) const {
    const auto problems = std::span(corpus_.problems).subspan(first_problem);
    if (problems.empty()) {
      throw Error(name + " has no rows");
    }
    const Problem& first = *std::ranges::max_element(problems, {}, &Problem::severity);
    std::vector<std::string> titles;
    std::ranges::transform(data_formats(), std::back_inserter(titles), &FormatEntry::title);
    throw Error(fmt::format("{}: {}; no row of {} reads as any of: {}", first.place, first.message,
                            name, join(titles, ", ")));
  }

  /// Rows of no split stay.
  void keep_only(Split split, const std::string& name) {
    std::vector<Record>& records = corpus_.records;
    std::set<Split> present;
    for (const Record& record : records) {
      if (record.split) {
        present.insert(*record.split);
      }
    }
    if (present.size() == 1 && !present.contains(split)) {
      corpus_.warn(name, fmt::format("its rows are marked as {}, not {}, and are used all the same",
                                     name_of(*present.begin()), name_of(split)));
    }
    if (present.size() < 2) {
      return;
    }
    if (!present.contains(split)) {
      throw Error(fmt::format("{} has several splits, but none is {}; --split chooses another",
                              name, name_of(split)));
    }
    std::size_t kept = 0;
    for (std::size_t row = 0; row < records.size(); ++row) {
      if (records[row].split.value_or(split) == split) {
        std::swap(records[kept], records[row]);
        formats_[kept++] = formats_[row];
      }
    }
    corpus_.problems.push_back(
        {Problem::Severity::note, name,
         fmt::format("using its {} {} rows, of {}", kept, name_of(split), records.size())});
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

  const Columns& columns_;
  Corpus corpus_;
  std::vector<std::string> names_;
  /// Of each record.
  std::vector<DataFormat> formats_;
  RasaReader rasa_{corpus_};
  HassilReader hassil_{corpus_};
};

}  // namespace

Corpus read_corpus(const std::vector<std::filesystem::path>& paths,
                   std::optional<DataFormat> format, std::optional<Split> split,
                   const Columns& columns) {
  if (paths.empty()) {
    return {};
  }
  Reader reader(columns);
  for (const std::filesystem::path& path : paths) {
    reader.read(path, format);
  }
  return std::move(reader).finish(split);
}

}  // namespace espalier
