#include "corpus/formats/readers.h"

#include <re2/re2.h>

#include "corpus/formats/follower.h"
#include "io/unicode.h"

namespace espalier {

Record read_massive(const Json& row) {
  static const RE2 up_to_slot(R"((?s)(.*?)\[([^\[\]:]*):([^\[\]]*)\])");
  Record record{.input = text_member(row, "utt"), .split = read_split(row)};
  Intent intent{text_member(row, "intent")};
  Follower follower(record.input);
  std::string_view rest = text_member(row, "annot_utt");
  for (std::string_view before, name, words;
       RE2::Consume(&rest, up_to_slot, &before, &name, &words);) {
    follower.pass(before);
    intent.slots.push_back(follower.pass_slot(words, std::string(trim(name))));
  }
  follower.pass(rest);
  if (follower.next_word() < record.input.size()) {
    refuse_record("the annotation ends before the utterance does");
  }
  record.frame.append(text_member(row, "scenario"), std::move(intent));
  return record;
}

}  // namespace espalier
