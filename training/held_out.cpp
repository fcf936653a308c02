#include "training/held_out.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "augment/sample.h"
#include "grammar/each_slot.h"

namespace espalier {
namespace {

constexpr std::size_t most_rows = 1000;
constexpr std::size_t most_template_rows = 400;

/// An intent, or one of its slots. Out of scope is an intent without a name.
using Skill = std::array<std::string, 3>;

std::set<Skill> intents_in(const Frame& frame) {
  std::set<Skill> all;
  for_each_intent(frame, [&](const Domain& domain, const Intent& intent) {
    all.insert({domain.name, intent.name});
  });
  return all.empty() ? std::set{Skill()} : all;
}

/// How many rows or templates teach each skill.
class Teachers {
 public:
  void add(const std::set<Skill>& skills) {
    for (const Skill& skill : skills) {
      ++counts_[skill];
    }
  }

  /// Returns false, and takes none away, if that would leave too few.
  bool take_one(const std::set<Skill>& skills) {
    const auto has_spare = [&](const Skill& skill) {
      return counts_[skill] > (skill.back().empty() ? 2 : 1);
    };
    if (!std::ranges::all_of(skills, has_spare)) {
      return false;
    }
    for (const Skill& skill : skills) {
      --counts_[skill];
    }
    return true;
  }

 private:
  std::map<Skill, int> counts_;
};

}  // namespace

std::vector<Record> hold_out_rows(std::vector<Record>& rows, double share, std::uint64_t seed) {
  const std::size_t count =
      std::min(static_cast<std::size_t>(share * static_cast<double>(rows.size())), most_rows);
  Teachers teachers;
  std::set<std::string> texts;
  for (const Record& row : rows) {
    if (texts.insert(fold(row.input)).second) {
      teachers.add(intents_in(row.frame));
    }
  }
  texts.clear();
  std::mt19937_64 random(seed);
  std::vector<Record> held;
  for (const std::size_t place : shuffled_places(rows.size(), random)) {
    const Record& row = rows[place];
    if (held.size() < count && !texts.contains(fold(row.input)) &&
        teachers.take_one(intents_in(row.frame))) {
      texts.insert(fold(row.input));
      held.push_back(row);
    }
  }
  std::erase_if(rows, [&](const Record& row) { return texts.contains(fold(row.input)); });
  return held;
}

HeldOutTemplates hold_out_templates(SyntheticSources& sources, double share, std::uint64_t seed) {
  if (!sources.templates) {
    return {};
  }
  std::vector<Record>& sample = sources.template_sample;
  // By the place of its rows, what each template teaches.
  std::map<std::string, std::set<Skill>> taught;
  for (const Record& row : sample) {
    std::set<Skill>& skills = taught[row.place];
    skills.merge(intents_in(row.frame));
    for_each_slot(row.frame, [&](const Domain& domain, const Intent& intent, const Slot& slot) {
      skills.insert({domain.name, intent.name, slot.name});
    });
  }
  Teachers teachers;
  for (const auto& [place, skills] : taught) {
    teachers.add(skills);
  }
  const std::vector templates(taught.begin(), taught.end());
  const auto count =
      static_cast<std::size_t>(std::ceil(share * static_cast<double>(taught.size())));
  std::mt19937_64 random(seed);
  std::set<std::string> places;
  for (const std::size_t index : shuffled_places(templates.size(), random)) {
    if (const auto& [place, skills] = templates[index];
        places.size() < count && teachers.take_one(skills)) {
      places.insert(place);
    }
  }

  HeldOutTemplates held{places.size()};
  const std::size_t wanted = std::min(most_template_rows, 40 * places.size());
  for (const std::size_t index : shuffled_places(sample.size(), random)) {
    if (held.rows.size() < wanted && places.contains(sample[index].place)) {
      held.rows.push_back(sample[index]);
    }
  }
  std::erase_if(sample, [&](const Record& row) { return places.contains(row.place); });
  sources.templates->drop(places);
  return held;
}

}  // namespace espalier
