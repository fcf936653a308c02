#include "corpus/reader.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "corpus/assign.h"
#include "corpus/formats/bio.h"
#include "corpus/formats/hassil.h"
#include "corpus/formats/rasa.h"
#include "corpus/formats/readers.h"
#include "grammar/each_slot.h"
#include "io/limits.h"
#include "records/record_json.h"

namespace espalier {
namespace {

/// Whether a file may hold only what other files use, such as synonyms, or only templates.
bool may_have_no_rows(DataFormat format) {
  using enum DataFormat;
  return std::set{rasa, rasa_markdown, rasa_json, snips_yaml, dialogflow, luis, alexa, hassil}
      .contains(format);
}

const FormatEntry& entry_of(DataFormat format) {
  return *std::ranges::find(data_formats(), format, &FormatEntry::format);
}

class Reader {
 public:
  Reader(const Columns& columns, bool several_paths) : columns_(columns), several_(several_paths) {}

  void read(const std::filesystem::path& path, std::optional<DataFormat> format) {
    const std::size_t first_row = corpus_.records.size();
    const std::size_t first_problem = corpus_.problems.size();
    names_.push_back(path == "-" ? "standard input" : path.string());
    bool needs_rows = true;
    const std::vector<Source> sources = sources_in(path, format, corpus_);
    several_ |= sources.size() > 1;
    for (const Source& source : sources) {
      latest_ = read(source);
      needs_rows &= !may_have_no_rows(latest_);
      for (std::size_t row = formats_.size(); row < corpus_.records.size(); ++row) {
        formats_.push_back(latest_);
        corpus_.records[row].split = source.split ? source.split : corpus_.records[row].split;
      }
    }
    if (needs_rows && corpus_.records.size() == first_row) {
      refuse_as_empty(names_.back(), first_problem);
    }
  }

  Corpus finish(std::optional<Split> split) && {
    using enum DataFormat;
    const std::string name = names_.size() == 1 ? names_.front() : "the data";
    hassil_.declare_templates();
    agent_.finish();
    formats_.resize(corpus_.records.size(), snips_yaml);
    if (split) {
      keep_only(*split, name);
    }
    rasa_.finish(rows_of({rasa, rasa_markdown, rasa_json}));
    assign_slots(rows_of({bio}), LabelOrder::spoken);
    assign_slots(rows_of({conll}), LabelOrder::spoken);
    for (Record* row :
         rows_of({rasa, rasa_markdown, rasa_json, snips, snips_yaml, dialogflow, luis})) {
      resolve_values(*row);
    }
    agent_.declare_templates();
    if (corpus_.records.empty() && corpus_.entities.templates.domains.empty()) {
      refuse_as_empty(name, 0);
    }
    return std::move(corpus_);
  }

 private:
  DataFormat read(const Source& source) {
    if (source.is_folder && source.format == DataFormat::dialogflow) {
      read_dialogflow(source.path, agent_, corpus_);
      return DataFormat::dialogflow;
    }
    if (source.is_folder) {
      read_bio_folder(source.path, corpus_);
      return DataFormat::bio;
    }
    LineReader lines(source.path, Limits::line_bytes);
    const bool has_columns = columns_.text || columns_.intent;
    DataFormat format = source.format ? *source.format : format_of(lines, has_columns);
    format = format == DataFormat::rasa ? rasa_format_of(lines).value_or(format) : format;
    entry_of(format).read(lines, {corpus_, columns_, rasa_, hassil_, agent_, several_});
    return format;
  }

  [[noreturn]] void refuse_as_empty(const std::string& name, std::size_t first_problem) const {
    const auto problems = std::span(corpus_.problems).subspan(first_problem);
    const std::string advice = fmt::format("It was read as {}; --input-format takes {}",
                                           entry_of(latest_).title, format_names());
    if (problems.empty()) {
      throw Error(fmt::format("{} has no rows. {}", name, advice));
    }
    const Problem& first = *std::ranges::max_element(problems, {}, &Problem::severity);
    throw Error(fmt::format("{}: {}; no row of {} can be used. {}", first.place, first.message,
                            name, advice));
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
    corpus_.note(name,
                 fmt::format("using its {} {} rows, of {}", kept, name_of(split), records.size()));
    records.resize(kept);
    formats_.resize(kept);
  }

  std::vector<Record*> rows_of(const std::set<DataFormat>& formats) {
    std::vector<Record*> rows;
    for (std::size_t row = 0; row < formats_.size(); ++row) {
      if (formats.contains(formats_[row])) {
        rows.push_back(&corpus_.records[row]);
      }
    }
    return rows;
  }

  void resolve_values(Record& row) {
    Entities& entities = corpus_.entities;
    for_each_slot(row.frame, [&](const Domain& domain, const Intent& intent, Slot& slot) {
      entities.by_name.at(*entities.name_for(domain.name, intent.name, slot.name)).resolve(slot);
    });
    row.defers_to_lists = true;
  }

  const Columns& columns_;
  bool several_;
  DataFormat latest_ = DataFormat::records;
  Corpus corpus_;
  std::vector<std::string> names_;
  /// Of each record.
  std::vector<DataFormat> formats_;
  RasaReader rasa_{corpus_};
  HassilReader hassil_{corpus_};
  Agent agent_{corpus_};
};

}  // namespace

Corpus read_corpus(const std::vector<std::filesystem::path>& paths,
                   std::optional<DataFormat> format, std::optional<Split> split,
                   const Columns& columns) {
  if (paths.empty()) {
    return {};
  }
  Reader reader(columns, paths.size() > 1);
  for (const std::filesystem::path& path : paths) {
    reader.read(path, format);
  }
  return std::move(reader).finish(split);
}

}  // namespace espalier
