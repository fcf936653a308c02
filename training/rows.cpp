#include "training/rows.h"

#include <algorithm>
#include <set>
#include <utility>

#include "corpus/builtin_entities.h"
#include "corpus/formats/inline_rows.h"
#include "corpus/locate.h"
#include "evaluation/expressible.h"
#include "io/quoting.h"
#include "ontology/narrow.h"
#include "records/each_slot.h"
#include "records/row_groups.h"

namespace espalier {
namespace {

/// Nothing, and a problem, if `record` cannot be learnt.
std::optional<Record> locate_one(Record record, const Validator& validator, const Grammar& grammar,
                                 const Tokenizer& tokenizer, std::vector<Problem>& problems) try {
  resolve_synonyms(record, validator);
  if (const std::optional<Violation> fault = first_fault(record, validator)) {
    throw InputError(fault->code, fault->message);
  }
  if (fold(record.input).empty()) {
    problems.push_back({Problem::Severity::warning, record.place, "left out: the input is blank"});
    return std::nullopt;
  }
  if (record.kind != "template" || record.lists.empty()) {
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
  bool cut = false;
  for_each_slot(record.frame, [&](const Domain&, const Intent&, const Slot& slot) {
    cut |= slot.offsets && (is_within(slot.offsets->start) || is_within(slot.offsets->end));
  });
  return cut && record.kind == "template";
}

}  // namespace

Problem left_out(const Record& record, const Error& error) {
  return {Problem::Severity::error, record.place, std::string("left out: ") + error.what()};
}

std::vector<Record> locate_all(const std::vector<Record>& records, const Ontology& ontology,
                               std::vector<Problem>& problems, Tokenizer tokenizer) {
  // Whether a span may end inside a code is learnt from where the values turn out to be.
  tokenizer.cuts_after_letters = tokenizer.cuts_after_digits = true;
  check_enforceable(ontology);
  std::vector<std::optional<Record>> results(records.size());
  std::vector<std::vector<Problem>> found(records.size());
  const auto locate_under = [&](const std::vector<ValueList>& lists,
                                const std::vector<std::size_t>& rows) {
    const Ontology widened = widen(ontology, for_request(ontology, lists, ontology));
    const Validator validator(widened, EmptyLists::allowed);
    const Grammar grammar(Inventory(ontology, {}), widened);
    for (const std::size_t row : rows) {
      results[row] = locate_one(records[row], validator, grammar, tokenizer, found[row]);
    }
  };
  // A drawn row's lists only show where its words are cut, so it needs no grammar of its own.
  std::vector<std::size_t> drawn;
  for (std::vector<std::size_t>& rows : group_by_options(records)) {
    const auto is_drawn = [&](std::size_t row) { return records[row].kind == "template"; };
    std::ranges::copy_if(rows, std::back_inserter(drawn), is_drawn);
    if (std::erase_if(rows, is_drawn); !rows.empty()) {
      locate_under(records[rows.front()].lists, rows);
    }
  }
  if (!drawn.empty()) {
    locate_under({}, drawn);
  }
  std::vector<Record> located;
  for (std::size_t row = 0; std::optional<Record>& result : results) {
    std::ranges::move(found[row++], std::back_inserter(problems));
    if (result) {
      located.push_back(std::move(*result));
    }
  }
  return located;
}

void check_dev(std::vector<Record>& dev, const Ontology& ontology, std::vector<Problem>& problems) {
  keep_labels_within(ontology, dev);
  place_in_domains(ontology, dev);
  drop_unknown_lists(dev, ontology, problems);
  for (const std::vector<std::size_t>& rows : group_by_options(dev)) {
    const Validator validator(for_request(ontology, dev[rows.front()].lists, ontology),
                              EmptyLists::allowed);
    for (const std::size_t row : rows) {
      resolve_synonyms(dev[row], validator);
      if (const std::optional<Violation> fault = why_inexpressible(dev[row], validator)) {
        problems.push_back({Problem::Severity::warning, dev[row].place,
                            "this dev row will count as wrong: " + fault->message});
      }
    }
  }
}

void drop_unknown_lists(std::vector<Record>& records, const Ontology& ontology,
                        std::vector<Problem>& problems) {
  const std::vector<std::string> names = fillable_names(ontology);
  const std::set<std::string> known(names.begin(), names.end());
  std::set<std::string> reported;
  for (Record& record : records) {
    std::erase_if(record.lists, [&](const ValueList& list) {
      if (!known.contains(list.name) && reported.insert(list.name).second) {
        problems.push_back({Problem::Severity::warning, record.place,
                            "there is no list or slot " + quote(list.name) +
                                ", so the rows' lists of that name are not used"});
      }
      return !known.contains(list.name);
    });
  }
}

std::vector<LabelledText> labelled_texts(const std::vector<Record>& records) {
  std::vector<LabelledText> texts;
  texts.reserve(records.size());
  for (const Record& record : records) {
    std::vector<Offsets>& spans = texts.emplace_back(record.input).spans;
    for_each_slot(record.frame, [&](const Domain&, const Intent&, const Slot& slot) {
      if (slot.offsets) {
        spans.push_back(*slot.offsets);
      }
    });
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
