#pragma once

#include <cstddef>
#include <string>

#include "espalier/parser.h"
#include "evaluation/comparison.h"
#include "evaluation/evaluation.h"

// The ways in which the commands write a parse or an evaluation.
namespace espalier::cli {

/// `parse` drawn under `input`, for a terminal. No control character of a user's is left in it.
std::string draw_tree(const std::string& input, const Parse& parse);

/// Tables for a terminal, with the summary last.
std::string as_text(const Evaluation& evaluation);

/// What follows those. `other` names the second system.
std::string as_text(const Comparison& comparison, const std::string& other);

/// One line of JSON.
std::string as_json(const Evaluation& evaluation, const std::optional<Comparison>& comparison);

/// A line of JSON for each row that only one system gets right, with the other's mistake.
std::string changes_as_json(const Comparison& comparison);

/// One line of JSON: the gold record, with the prediction beside it.
std::string as_json(const Mistake& mistake);

/// A page that needs no other file and runs no script.
std::string as_html(const Evaluation& evaluation, const std::string& title);

/// Such as "2" or "5+", for a key of Accuracy::by_intents.
inline std::string intent_count_name(std::size_t intents) {
  return std::to_string(intents) + (intents == Accuracy::most_intents ? "+" : "");
}

/// What was predicted in place of a gold label, in words.
inline std::string predicted_name(const Confusion& confusion) {
  if (confusion.predicted == confusion.gold) {
    return "(other words)";
  }
  return confusion.predicted.empty() ? "(none)" : confusion.predicted;
}

inline std::string gold_name(const Confusion& confusion) {
  return confusion.gold.empty() ? "(none)" : confusion.gold;
}

}  // namespace espalier::cli
