#include "training/rows.h"

#include <algorithm>
#include <set>
#include <utility>

#include "augment/edit.h"
#include "corpus/builtin_entities.h"
#include "corpus/formats/inline_rows.h"
#include "corpus/locate.h"
#include "evaluation/expressible.h"
#include "grammar/each_slot.h"
#include "io/quoting.h"
#include "ontology/narrow.h"

namespace espalier {
namespace {

/// Nothing, and a problem, if `record` cannot be learnt.
std::optional<Record> locate_one(Record record, const Validator& plain, const Grammar& grammar,
                                 const Tokenizer& tokenizer, std::vector<Problem>& problems) try {
  const bool has_own_values = !record.lists.empty() && record.source != RowSource::from_template;
  const Validator validator =
      has_own_values ? plain.with({.lists = record.lists}, ListEffect::adds) : plain;
  resolve_synonyms(record, validator);
  if (const std::optional<Violation> fault = first_fault(record, validator)) {
    throw InputError(fault->code, fault->message);
  }
  if (fold(record.input).empty()) {
    problems.push_back({Problem::Severity::warning, record.place, "left out: the input is blank"});
    return std::nullopt;
  }
  if (has_own_values || record.lists.empty()) {
    return locate(record, grammar, problems, tokenizer);
  }
  // A made-up name and an ending may happen to make a known word, which stays whole.
  std::vector<Problem> uncut;
  Record located = locate(record, grammar, uncut, tokenizer);
  return uncut.empty() ? std::optional(std::move(located)) : std::nullopt;
} catch (const InputError& error) {
  problems.push_back(left_out(record, error));
  return std::nullopt;
}

/// Whether `word` of a template's row has the edge of a value within it.
bool is_drawn_compound(const Record& record, Offsets word) {
  const auto is_within = [&](int edge) { return word.start < edge && edge < word.end; };
  const auto cuts = [&](Offsets said) { return is_within(said.start) || is_within(said.end); };
  return record.source == RowSource::from_template &&
         std::ranges::any_of(said_spans(record.frame), cuts);
}

}  // namespace

Problem left_out(const Record& record, const Error& error) {
  return {Problem::Severity::error, record.place, std::string("left out: ") + error.what()};
}

std::vector<Record> locate_all(const std::vector<Record>& records, const Ontology& ontology,
                               std::vector<Problem>& problems, Tokenizer tokenizer) {
  // Whether a span may end inside a code is learnt from where the values turn out to be.
  tokenizer.cuts_after_letters = tokenizer.cuts_after_digits = true;
  const Validator validator(ontology);
  const bool has_lists =
      std::ranges::any_of(records, [](const Record& row) { return !row.lists.empty(); });
  const Grammar grammar(Inventory(ontology, {}), ontology,
                        has_lists ? Grammar::RowLists::yes : Grammar::RowLists::no);
  std::vector<Record> located;
  for (const Record& record : records) {
    if (std::optional<Record> row = locate_one(record, validator, grammar, tokenizer, problems)) {
      located.push_back(*std::move(row));
    }
  }
  return located;
}

void check_dev(std::vector<Record>& dev, const Ontology& ontology, std::vector<Problem>& problems) {
  keep_labels_within(ontology, dev);
  place_in_domains(ontology, dev);
  drop_unknown_options(dev, ontology, problems);
  const Validator plain(ontology, EmptyLists::allowed);
  for (Record& row : dev) {
    const Validator validator = plain.with({.only = row.only, .lists = row.lists});
    resolve_synonyms(row, validator);
    if (const std::optional<Violation> fault = why_inexpressible(row, validator)) {
      problems.push_back({Problem::Severity::warning, row.place,
                          "this dev row will count as wrong: " + fault->message});
    }
  }
}

void drop_unknown_options(std::vector<Record>& records, const Ontology& ontology,
                          std::vector<Problem>& problems) {
  const OptionNames names(ontology, {});
  std::set<std::string> reported;
  for (Record& record : records) {
    const auto is_dropped = [&](bool known, std::string_view warning, const std::string& name) {
      if (!known && reported.insert(name).second) {
        problems.push_back({Problem::Severity::warning, record.place,
                            fmt::format(fmt::runtime(warning), quote(name))});
      }
      return !known;
    };
    std::erase_if(record.lists, [&](const ValueList& list) {
      return is_dropped(names.is_list_or_slot(list.name),
                        "there is no list or slot {}, so the rows' lists of that name are not used",
                        list.name);
    });
    std::erase_if(record.only, [&](const std::string& filter) {
      return is_dropped(names.is_domain_or_intent(filter),
                        "there is no domain or intent {}, so it is left out of the rows' `only`",
                        filter);
    });
  }
}

std::vector<LabelledText> labelled_texts(const std::vector<Record>& records) {
  std::vector<LabelledText> texts;
  texts.reserve(records.size());
  for (const Record& record : records) {
    texts.emplace_back(record.input, said_spans(record.frame));
  }
  return texts;
}

std::vector<std::string> implied_values(const std::vector<Record>& located) {
  std::set<std::string> values;
  for (const Record& record : located) {
    for_each_slot(record.frame, [&](const Domain&, const Intent&, const Slot& slot) {
      if (!slot.offsets) {
        values.insert(slot.value);
      }
    });
  }
  return {values.begin(), values.end()};
}

TextMap<int> count_tokens(const std::vector<Record>& records, const Tokenizer& tokenizer) {
  TextMap<int> counts;
  for (const Record& record : records) {
    try {
      const Utterance utterance = tokenizer(record.input);
      for (int at = 0; at < utterance.size(); ++at) {
        // A compound that became a known word would no longer be cut at its entry.
        const bool cut =
            tokenizer.cuts_at_entries && is_drawn_compound(record, utterance.offsets({at, at}));
        counts[std::string(utterance.folded({at, at}))] += cut ? -1 : 1;
      }
    } catch (const InputError&) {
      continue;  // Locating it reports that.
    }
  }
  std::erase_if(counts, [](const auto& entry) { return entry.second < 1; });
  return counts;
}

std::vector<std::string> frequent_words(const std::vector<Record>& records, std::size_t min_count,
                                        const Tokenizer& tokenizer) {
  TextMap<int> counts = count_tokens(records, tokenizer);
  std::vector<std::string> words;
  for (const auto& [word, count] : counts) {
    if (std::cmp_greater_equal(count, min_count)) {
      words.push_back(word);
    }
  }
  std::ranges::sort(words);
  std::ranges::stable_sort(words, std::greater{},
                           [&](const std::string& word) { return counts[word]; });
  return words;
}

}  // namespace espalier
