#include "engine/scope.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "grammar/enforceable.h"
#include "ontology/narrow.h"

namespace espalier {
namespace {

using ListEntries = CompiledLists::Entries;

Ontology only_those(const std::vector<std::string>& only, Ontology whole) {
  return only.empty() ? std::move(whole) : narrow(whole, only);
}

/// The same, where `allowed` may be narrower than the model's `own`.
Ontology only_those(const std::vector<std::string>& only, Ontology allowed,
                    const Ontology& own) try {
  return only_those(only, std::move(allowed));
} catch (const OntologyError&) {
  narrow(own, only);  // This throws if the model lacks a name too.
  throw OntologyError(
      "`only` names a domain or intent that the model has, but that the parser's own `only` or "
      "ontology rules out");
}

/// A text that differs whenever what it is made of does.
class CacheKey {
 public:
  explicit CacheKey(const void* base) : text_(fmt::to_string(base)) {}

  void add(std::size_t count) { text_.append(reinterpret_cast<const char*>(&count), sizeof count); }

  void add(const std::string& text) {
    add(text.size());
    text_ += text;
  }

  void add(const ListEntry& entry) {
    add(entry.value);
    add(entry.synonyms);
  }

  void add(const ValueList& list) {
    add(list.name);
    add(list.entries);
  }

  template <typename Item>
  void add(const std::vector<Item>& items) {
    add(items.size());
    for (const Item& item : items) {
      add(item);
    }
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// What stands for `entries` in an outline, if they are those of the list `name` in `own`.
std::optional<ListEntries> own_reference(const std::string& name, const ListEntries& entries,
                                         const ListIndex& own, const CompiledLists& lists) {
  const ValueList* namesake = own.find(name);
  return namesake != nullptr && lists.entries(Outline::number_of(*namesake)) == entries
             ? std::optional(namesake->entries)
             : std::nullopt;
}

}  // namespace

Scope::Scope(const Ontology& own, const std::shared_ptr<const Inventory>& inventory, Outline wanted)
    : choice(inventory, wanted), outline_(std::move(wanted)) {
  if (outline_.ontology != own) {
    support.emplace(inventory, Outline{widen(own, outline_.ontology), outline_.lists});
  }
}

const Ontology& Scope::allowed() const {
  std::call_once(filled_, [&] { allowed_ = outline_.whole(); });
  return allowed_;
}

Scopes::Scopes(Ontology own, const std::vector<std::string>& learnt, const ParserOptions& options)
    : inventory_(std::make_shared<Inventory>(own, learnt)) {
  Ontology wanted =
      options.ontology ? in_language_of(own, without_templates(*options.ontology)) : own;
  check_enforceable(wanted);
  wanted = only_those(options.only, std::move(wanted));

  // The model's lists are matched in the language that is wanted, too.
  const std::string language = std::exchange(own.language, wanted.language);
  Outline compiled = Outline::of(std::move(own), learnt);
  own_ = std::move(compiled.ontology);
  own_.language = language;

  const ListIndex own_lists(own_.lists);
  std::vector<ListEntries> more;
  for (ValueList& list : wanted.lists) {
    if (auto reference = own_reference(list.name, list.entries, own_lists, *compiled.lists)) {
      list.entries = *std::move(reference);
    } else {
      const int number = compiled.lists->count() + static_cast<int>(more.size());
      more.push_back(std::exchange(list.entries, Outline::reference_to(number)));
    }
  }
  lists_ = std::make_shared<CompiledLists>(compiled.lists, std::move(more));
  first_ = std::make_shared<Scope>(own_, inventory_, Outline{std::move(wanted), lists_});
}

Scope::Shared Scopes::with(const Scope::Shared& from, const RequestOptions& request) const {
  CacheKey key(from.get());
  key.add(request.only);
  key.add(request.lists);
  const auto make = [&]() -> Derived {
    Outline wanted = with_entries(from->outline(), without_blanks(request.lists));
    wanted.ontology = only_those(request.only, std::move(wanted.ontology), own_);
    return {std::make_shared<Scope>(own_, inventory_, std::move(wanted)), from};
  };
  return derived_.get(key.text(), make).scope;
}

Outline Scopes::with_entries(const Outline& from, const std::vector<ValueList>& lists) const {
  // These lists stand as their places among `lists`, after all the numbers that `from` has.
  std::vector<ValueList> references;
  references.reserve(lists.size());
  for (int number = from.lists->count(); const ValueList& list : lists) {
    references.push_back({list.name, Outline::reference_to(number++)});
  }
  Outline outline{with_lists(from.ontology, references, own_), lists_};

  const ListIndex own_lists(own_.lists);
  std::vector<std::pair<ValueList*, const ListEntries*>> unlaid;
  for (ValueList& list : outline.ontology.lists) {
    if (const int number = Outline::number_of(list); number >= lists_->count()) {
      const int place = number - from.lists->count();
      const ListEntries& entries = place < 0 ? from.lists->entries(number) : lists[place].entries;
      if (auto reference = own_reference(list.name, entries, own_lists, *lists_)) {
        list.entries = *std::move(reference);
      } else {
        unlaid.emplace_back(&list, &entries);
      }
    }
  }
  // A layer can be used again only on the same layers, so the longest lists go first.
  std::ranges::stable_sort(unlaid, std::greater{}, [](auto each) { return each.second->size(); });
  for (const auto [list, entries] : unlaid) {
    CacheKey key(outline.lists.get());
    key.add(*entries);
    list->entries = Outline::reference_to(outline.lists->count());
    outline.lists = layers_.get(key.text(), [&outline, entries = entries] {
      return std::make_shared<const CompiledLists>(outline.lists, std::vector(1, *entries));
    });
  }
  return outline;
}

}  // namespace espalier
