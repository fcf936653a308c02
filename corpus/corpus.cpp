#include "corpus/corpus.h"

#include <fmt/format.h>

#include "grammar/each_slot.h"
#include "grammar/validator.h"
#include "io/json.h"
#include "ontology/value_types.h"

namespace espalier {
namespace {

/// An ontology could not hold an empty name.
void check_names(const Frame& frame) {
  const auto check = [](const std::string& name, const char* kind) {
    if (name.empty()) {
      refuse_record(fmt::format("the name of {} is empty", kind));
    }
  };
  for (const Domain& domain : frame.domains) {
    check(domain.name, "a domain");
  }
  for_each_intent(frame, [&](const Domain& /*domain*/, const Intent& intent) {
    check(intent.name, "an intent");
    for (const Slot& slot : intent.slots) {
      check(slot.name, "a slot");
    }
  });
}

}  // namespace

bool Corpus::add(const std::string& place, const std::function<Record()>& read) {
  return attempt(place, [&] {
    Record record = read();
    check_length(record.input);
    check_size(record.frame);
    check_names(record.frame);
    record.place = place;
    records.push_back(std::move(record));
  });
}

void Corpus::declare_language(const std::string& language, const std::string& place) try {
  if (base_language(language) != base_language(entities.language) && has_language) {
    warn(place, fmt::format("its language is {}, and an earlier file's is {}. A model has one, so "
                            "name only the files of one",
                            language, entities.language));
  }
  entities.language = language;
  has_language = true;
} catch (const OntologyError& error) {
  warn(place, error.what());
}

bool Corpus::attempt(const std::string& place, const std::function<void()>& step) try {
  step();
  return true;
} catch (const InputError& error) {
  problems.push_back({Problem::Severity::error, place, error.what()});
  return false;
}

bool Corpus::attempt_or_warn(const std::string& place, const std::function<void()>& step) try {
  step();
  return true;
} catch (const InputError& error) {
  warn(place, error.what());
  return false;
}

}  // namespace espalier
