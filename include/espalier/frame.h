#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "espalier/values.h"

namespace espalier {

/// A stretch of an utterance in code points, end exclusive.
struct Offsets {
  int start = 0;
  int end = 0;

  auto operator<=>(const Offsets&) const = default;
};

/// The kind of rule that took a value's words.
enum class SlotMatch { list, pattern, type, span, similar, child };

struct Intent;

/// The intent or group that a slot holds, if any. It is used as a `std::optional<Intent>` would be.
class Child {
 public:
  // These are defined below, where Intent is complete.
  Child();
  Child(Intent intent);  // NOLINT(google-explicit-constructor)
  Child(const Child& other);
  Child(Child&& other) noexcept;
  Child& operator=(const Child& other);
  Child& operator=(Child&& other) noexcept;
  ~Child();

  explicit operator bool() const;
  Intent& operator*();
  const Intent& operator*() const;
  Intent* operator->() { return &**this; }
  const Intent* operator->() const { return &**this; }

  bool operator==(const Child& other) const;

 private:
  /// None or one. Unlike an optional, a vector may be of a type that is not yet complete.
  std::vector<Intent> held_;
};

struct Slot {
  std::string name;
  std::string value;
  /// The words as they were said, where they differ from `value`.
  std::optional<std::string> raw = std::nullopt;
  /// Where the value was said. An implied value has none.
  std::optional<Offsets> offsets = std::nullopt;
  /// What the words mean, if one of the slot's types reads them.
  std::optional<Resolved> resolved = std::nullopt;
  /// Every entry that the words could mean, in the list's order. Empty unless there are several.
  std::vector<std::string> candidates = {};
  /// An implied value has none, and nor has gold data.
  std::optional<SlotMatch> match = std::nullopt;
  /// The estimated probability that the slot and its value are right. Gold data has none.
  std::optional<double> confidence = std::nullopt;
  /// What the words mean, in parts. It is of the same domain, and all its spans are within these.
  Child child = {};

  bool operator==(const Slot&) const = default;
};

struct Intent {
  std::string name;
  std::vector<Slot> slots = {};
  /// The required slots that were not said.
  std::vector<std::string> missing = {};
  /// The estimated probability that the intent and all below it are right. Gold data has none.
  std::optional<double> confidence = std::nullopt;

  bool operator==(const Intent&) const = default;
};

inline Child::Child() = default;
inline Child::Child(const Child& other) = default;
inline Child::Child(Child&& other) noexcept = default;
inline Child& Child::operator=(const Child& other) = default;
inline Child& Child::operator=(Child&& other) noexcept = default;
inline Child::~Child() = default;

inline Child::Child(Intent intent) {
  held_.push_back(std::move(intent));
}

inline Child::operator bool() const {
  return !held_.empty();
}

inline Intent& Child::operator*() {
  return held_.front();
}

inline const Intent& Child::operator*() const {
  return held_.front();
}

inline bool Child::operator==(const Child& other) const {
  return held_ == other.held_;
}

struct Domain {
  std::string name;
  std::vector<Intent> intents = {};

  bool operator==(const Domain&) const = default;
};

/// What an utterance means: its intents in the order spoken. No intent means out of scope.
struct Frame {
  std::vector<Domain> domains;

  /// Adds an intent at the end, under the last domain node if that is `domain`.
  void append(const std::string& domain, Intent intent) {
    if (domains.empty() || domains.back().name != domain) {
      domains.push_back({domain});
    }
    domains.back().intents.push_back(std::move(intent));
  }

  /// Children are not counted.
  std::size_t intent_count() const {
    std::size_t count = 0;
    for (const Domain& domain : domains) {
      count += domain.intents.size();
    }
    return count;
  }

  bool empty() const { return domains.empty(); }
  bool operator==(const Frame&) const = default;
};

}  // namespace espalier
