#pragma once

#include <string>
#include <vector>

#include "espalier/ontology.h"
#include "records/record.h"
#include "text/tokenizer.h"

// What training finds out from its rows, before it has a model.
namespace espalier {

/// Those of `records` that are valid against `ontology` with their own lists and have words, as
/// `locate` leaves them. Each other one adds to `problems`.
std::vector<Record> locate_all(const std::vector<Record>& records, const Ontology& ontology,
                               std::vector<Problem>& problems, Tokenizer tokenizer = {});

/// Resolves the synonyms in `dev`, and adds a warning to `problems` for each row that no model of
/// `ontology` could get right.
void check_dev(std::vector<Record>& dev, const Ontology& ontology, std::vector<Problem>& problems);

/// Drops each of a row's own lists and filters that names nothing in `ontology`, with one warning
/// for each such name.
void drop_unknown_options(std::vector<Record>& records, const Ontology& ontology,
                          std::vector<Problem>& problems);

/// The texts and offsets of `records`, for a tokeniser to learn from. They must outlive the result.
std::vector<LabelledText> labelled_texts(const std::vector<Record>& records);

/// The values that are implied somewhere in `located`, sorted.
std::vector<std::string> implied_values(const std::vector<Record>& located);

/// How often each token occurs. A row that is past a limit does not count.
TextMap<int> count_tokens(const std::vector<Record>& records, const Tokenizer& tokenizer);

/// The tokens that occur at least `min_count` times, most frequent first.
std::vector<std::string> frequent_words(const std::vector<Record>& records, std::size_t min_count,
                                        const Tokenizer& tokenizer = {});

/// For a row that is wrong.
Problem left_out(const Record& record, const Error& error);

}  // namespace espalier
