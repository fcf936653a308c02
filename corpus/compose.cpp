#include "corpus/compose.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "text/unicode.h"

namespace espalier {
namespace {

// An entry's frequency is its probability.
constexpr std::array part_counts = {2, 2, 2, 2, 2, 3, 3, 3, 4, 5};
constexpr std::array english = {" and ",      " and ",   " and ",    ", and ",
                                " and then ", ", then ", " then ",   " and also ",
                                ", ",         ". ",      ". Also, ", ", and after that "};
constexpr std::array chinese = {"", "", "", "", "，", "，", "然后", "再", "并且", "还有"};

/// Not `uniform_int_distribution`, whose results differ between standard libraries.
const auto& pick(const auto& choices, std::mt19937_64& random) {
  return choices[random() % choices.size()];
}

/// U+4000 to U+9FFF, which is nearly all Han characters in use.
bool leads_han(char byte) {
  return static_cast<unsigned char>(byte) >= 0xE4 && static_cast<unsigned char>(byte) <= 0xE9;
}

std::string_view connective(const std::string& before, const std::string& after,
                            std::mt19937_64& random) {
  if (std::ranges::none_of(after, leads_han)) {
    return pick(english, random);
  }
  // With nothing between them, two runs of letters or digits would become one token.
  const std::string_view word = pick(chinese, random);
  const bool ends_in_han = before.size() >= 3 && leads_han(before[before.size() - 3]);
  return word.empty() && !ends_in_han ? " " : word;
}

/// Drops the full stop or question mark that ends `record`, unless a slot holds it.
void reopen(Record& record, int last_slot_end) {
  while (std::string_view(".?! ").find(record.input.back()) != std::string_view::npos &&
         count_code_points(record.input) > std::max(last_slot_end, 1)) {
    record.input.pop_back();
  }
}

Record join_rows(const std::vector<const Record*>& pool, std::mt19937_64& random) {
  Record joined;
  int last_slot_end = 0;
  for (int left = pick(part_counts, random); left > 0; --left) {
    const Record& part = *pick(pool, random);
    if (!joined.input.empty()) {
      reopen(joined, last_slot_end);
      joined.input += connective(joined.input, part.input, random);
    }
    const int shift = count_code_points(joined.input);
    joined.input += part.input;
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
  std::vector<const Record*> pool;
  for (const Record& record : records) {
    if (!record.frame.empty()) {
      pool.push_back(&record);
    }
  }
  std::vector<Record> composed(pool.empty() ? 0 : count);
  std::ranges::generate(composed, [&] { return join_rows(pool, random); });
  return composed;
}

}  // namespace espalier
