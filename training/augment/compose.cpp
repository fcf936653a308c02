#include "training/augment/compose.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include "io/unicode.h"
#include "training/augment/connectives.h"
#include "training/augment/sample.h"

namespace espalier {
namespace {

// An entry's frequency is its probability.
constexpr std::array part_counts = {2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7};

using Pool = std::vector<const Record*>;

/// Drops the full stop or question mark that ends `record`, unless a slot holds it.
void reopen(Record& record, int last_slot_end) {
  while (std::string_view(".?! ").find(record.input.back()) != std::string_view::npos &&
         count_code_points(record.input) > std::max(last_slot_end, 1)) {
    record.input.pop_back();
  }
}

Record join_rows(const Pool& pool, std::mt19937_64& random) {
  Record joined;
  int last_slot_end = 0;
  for (int left = pick(part_counts, random); left > 0; --left) {
    const Record& part = *pick(pool, random);
    if (!joined.input.empty()) {
      if (chance(0.85, random)) {
        reopen(joined, last_slot_end);
      }
      joined.input += connective(joined.input, part.input, random);
    }
    const int shift = count_code_points(joined.input);
    joined.input += part.input;
    joined.lists.insert(joined.lists.end(), part.lists.begin(), part.lists.end());
    for (const Domain& domain : part.frame.domains) {
      for (Intent intent : domain.intents) {
        for (Slot& slot : intent.slots) {
          if (slot.offsets) {
            slot.offsets = {slot.offsets->start + shift, slot.offsets->end + shift};
            last_slot_end = std::max(last_slot_end, slot.offsets->end);
          }
        }
        joined.frame.append(domain.name, std::move(intent));
      }
    }
  }
  return joined;
}

}  // namespace

std::vector<Record> compose(const std::vector<Record>& records, std::size_t count,
                            std::mt19937_64& random) {
  Pool all;
  std::map<std::string, Pool> by_domain;
  for (const Record& record : records) {
    if (!record.frame.empty()) {
      all.push_back(&record);
      by_domain[record.frame.domains[0].name].push_back(&record);
    }
  }
  std::vector<Record> composed(all.empty() ? 0 : count);
  std::ranges::generate(composed, [&] {
    // Requests of one domain are often said together, and are the hardest to keep apart.
    return join_rows(
        chance(0.3, random) ? by_domain[pick(all, random)->frame.domains[0].name] : all, random);
  });
  return composed;
}

}  // namespace espalier
