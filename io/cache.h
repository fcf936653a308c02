#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace espalier {

/// Adds a `part` of some `kind` to `key`, so that no other parts would give the same key.
inline void add_to_key(char kind, std::string_view part, std::string& key) {
  key.append(std::to_string(part.size())).append(1, kind).append(part);
}

/// Keeps the values that were used last. Threads may share one.
///
/// A key spells out all that its value was made from, so its length stands for the value's size.
template <typename Value>
class Cache {
 public:
  /// Of all the keys together. The latest value is kept however long its key is.
  static constexpr std::size_t most_key_bytes = std::size_t{4} << 20;

  explicit Cache(std::size_t most_values = 64) : most_values_(most_values) {}

  /// The value for `key`, from `make` if none is kept. Other threads do not wait for `make`.
  template <typename Make>
  Value get(std::string_view key, const Make& make) {
    if (std::optional<Value> kept = find(key)) {
      return *std::move(kept);
    }
    Value made = make();
    keep(key, made);
    return made;
  }

 private:
  using Entries = std::list<std::pair<std::string, Value>>;

  std::optional<Value> find(std::string_view key) {
    const std::scoped_lock lock(mutex_);
    const auto place = places_.find(key);
    if (place == places_.end()) {
      return std::nullopt;
    }
    entries_.splice(entries_.begin(), entries_, place->second);
    return place->second->second;
  }

  void keep(std::string_view key, const Value& value) {
    Entries dropped;  // Freeing them can take long, so it comes after the lock has gone.
    const std::scoped_lock lock(mutex_);
    if (places_.contains(key)) {
      return;
    }
    entries_.emplace_front(key, value);
    places_.emplace(entries_.front().first, entries_.begin());
    key_bytes_ += key.size();
    while (entries_.size() > most_values_ || (entries_.size() > 1 && key_bytes_ > most_key_bytes)) {
      key_bytes_ -= entries_.back().first.size();
      places_.erase(entries_.back().first);
      dropped.splice(dropped.end(), entries_, std::prev(entries_.end()));
    }
  }

  std::size_t most_values_;
  std::mutex mutex_;
  /// The latest first.
  Entries entries_;
  std::unordered_map<std::string_view, typename Entries::iterator> places_;
  std::size_t key_bytes_ = 0;
};

/// What `compute` gives for a short `text`, such as a letter. It lasts until this thread's next
/// call.
template <auto compute>
const auto& remembered(std::string_view text) {
  thread_local std::vector<std::pair<std::string, decltype(compute(text))>> slots(4096);
  // Long texts share one slot, so that they cannot fill the memory.
  auto& slot = slots[text.size() > 16 ? 0 : std::hash<std::string_view>()(text) % slots.size()];
  if (slot.first != text) {
    slot = {std::string(text), compute(text)};
  }
  return slot.second;
}

}  // namespace espalier
