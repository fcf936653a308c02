#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "espalier/frame.h"
#include "espalier/ontology.h"

namespace espalier {

/// What a corpus's publishers set a row aside for.
enum class Split { train, dev, test };

/// Where a row came from. docs/speech.md describes each kind of synthetic one.
enum class RowSource {
  data,
  from_template,
  spoken,
  slip,
  blended,
  joined,
  disfluency,
  aside,
  // The rest are SpeechGenerator's.
  shared_verb,
  shared_object,
  negation,
  contrast,
  exception,
  correction,
  cancellation,
  reported,
  question,
  condition,
  quotation,
  small_talk,
};

/// The `kind` under which a preview shows such a row.
constexpr const char* name_of(RowSource source) {
  return std::array{
      "",         "template",   "spoken",    "slip",        "blended",
      "joined",   "disfluency", "aside",     "shared_verb", "shared_object",
      "negation", "contrast",   "exception", "correction",  "cancellation",
      "reported", "question",   "condition", "quotation",   "small_talk"}[static_cast<int>(source)];
}

/// Whether SpeechGenerator has settled what such a row means.
constexpr bool is_generated_speech(RowSource source) {
  return source >= RowSource::shared_verb;
}

/// How many words at each end of a row only address the listener: "hey Sam, ... please". Its
/// closing punctuation says nothing either.
struct Dressing {
  int before = 0;
  int after = 0;
};

/// An utterance and what it means.
struct Record {
  std::string input;
  Frame frame = {};
  /// "file:line", for messages.
  std::string place = {};
  /// Its labellers did not tie slots to intents, so that part of `frame` is a guess.
  bool flat = false;
  std::optional<Split> split = std::nullopt;
  /// Its format leaves it to a list, which may be in another file, to say what the words mean.
  bool defers_to_lists = false;
  /// What its own `options` have, which a parser would get with the request.
  std::vector<ValueList> lists = {};
  std::optional<std::string> now = std::nullopt;
  std::vector<std::string> only = {};
  /// The names of the slots that a type has labelled, and not the data's owner.
  std::set<std::string> labelled_by_type = {};
  /// What sort of speech it is, such as "negation". `eval` scores each kind apart.
  std::string kind = {};
  /// Its writer left out the domains of some intents, for an ontology to supply.
  bool leaves_domains_open = false;
  RowSource source = RowSource::data;
  /// Known only for a row that training has dressed.
  std::optional<Dressing> dressing = std::nullopt;
};

/// Something about a row or a file that its owner should hear of.
struct Problem {
  enum class Severity {
    note,     ///< Nothing is wrong.
    warning,  ///< The row is sound, but was adjusted or has nothing to offer.
    error,    ///< The row is wrong, and was left out.
  };

  Severity severity = Severity::error;
  std::string place;
  std::string message;
};

}  // namespace espalier
