#include "grammar/request_lists.h"

#include <algorithm>

#include "grammar/loose_keys.h"

namespace espalier {
namespace {

/// Looking through the entries for so many texts costs about as much as compiling them all.
constexpr std::size_t uses_that_repay_compiling = 8;

}  // namespace

RequestLists::RequestLists(const CompiledLists& below, Lists lists, Recent& recent)
    : below_(below), lists_(std::move(lists)) {
  std::string key;
  for (const auto& list : lists_) {
    add_to_key(list->exact ? 'E' : 'L', list->name, key);
    for (const ListEntry& entry : list->entries) {
      add_to_key('V', entry.value, key);
      for (const std::string& synonym : entry.synonyms) {
        add_to_key('S', synonym, key);
      }
    }
  }
  shared_ = recent.get(key, [] { return std::make_shared<Shared>(); });
}

CompiledLists::Shared RequestLists::compile(const CompiledLists::EntryFilter& is_needed) const {
  auto overlay = std::make_shared<CompiledLists>(&below_);
  for (const auto& list : lists_) {
    overlay->add(*list, is_needed);
  }
  std::call_once(shared_->indexed, [&] {
    std::vector<const ValueList*> all;
    std::ranges::transform(lists_, std::back_inserter(all),
                           [](const auto& list) { return list.get(); });
    shared_->similar.emplace(&below_).index_similar(all);
  });
  if (shared_->similar) {
    overlay->share_similar(*shared_->similar);
  }
  return overlay;
}

CompiledLists::Shared RequestLists::overlay_for(const std::string& text) const {
  if (++shared_->uses > uses_that_repay_compiling) {
    const std::scoped_lock lock(shared_->mutex);
    return shared_->whole = shared_->whole ? shared_->whole : compile({});
  }
  const ValueReader& reader = below_.reader();
  const Utterance utterance(text);
  const LooseKeys keys(utterance, {}, reader);
  // A form that matches has its first letters in the text, unless they are a number in words.
  const auto may_match = [&](const std::string& form) {
    const std::string folded = fold(form);
    return keys.contain(LooseKeys::first_letters(folded)) || reader.may_begin_with_number(folded);
  };
  return compile([&](const ListEntry& entry) {
    return may_match(entry.value) || std::ranges::any_of(entry.synonyms, may_match);
  });
}

}  // namespace espalier
