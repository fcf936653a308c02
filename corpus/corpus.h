#pragma once

#include <functional>
#include <string>
#include <vector>

#include "corpus/entities.h"
#include "records/record.h"

namespace espalier {

/// Labelled data, as its readers gather it.
struct Corpus {
  std::vector<Record> records;
  Entities entities;
  /// Among others, one for each row that could not be read.
  std::vector<Problem> problems;
  /// Whether a file has declared the language of `entities`.
  bool has_language = false;

  /// Adds what `read` gives as the row at `place`, unless that has an empty name or is past a
  /// limit. Either, or an InputError from `read`, adds an error instead. Returns whether it added.
  bool add(const std::string& place, const std::function<Record()>& read);

  /// Calls `step`. An InputError from it adds an error, or a warning, and the result is then false.
  bool attempt(const std::string& place, const std::function<void()>& step);
  bool attempt_or_warn(const std::string& place, const std::function<void()>& step);

  /// Has the entities be in `language`, or warns that there is no such one. It also warns if that
  /// replaces another file's.
  void declare_language(const std::string& language, const std::string& place);

  void note(const std::string& place, const std::string& message) {
    problems.push_back({Problem::Severity::note, place, message});
  }
  void warn(const std::string& place, const std::string& message) {
    problems.push_back({Problem::Severity::warning, place, message});
  }
};

}  // namespace espalier
