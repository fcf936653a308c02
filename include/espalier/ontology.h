#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "espalier/error.h"
#include "espalier/values.h"

namespace espalier {

/// A canonical value, and the other ways of saying it.
struct ListEntry {
  std::string value;
  std::vector<std::string> synonyms = {};

  bool operator==(const ListEntry&) const = default;
};

struct ValueList {
  std::string name;
  std::vector<ListEntry> entries = {};
  /// Whether words that only sound or look like an entry never mean it.
  bool exact = false;

  bool operator==(const ValueList&) const = default;
};

/// Which reading of a time comes first, where the words allow several.
enum class Leaning { none, morning, past };

/// A type, with the inclusive range that a number, an ordinal or a percentage must be in.
struct TypeRule {
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  ValueType type = ValueType::number;
  double least = -unbounded;
  double most = unbounded;
  /// Only for a time.
  Leaning leaning = Leaning::none;

  bool contains(double value) const {
    return value >= least && value <= most &&
           (type != ValueType::integer || value == std::floor(value));
  }
  bool has_range() const { return least != -unbounded || most != unbounded; }

  bool operator==(const TypeRule&) const = default;
  std::strong_ordering operator<=>(const TypeRule& other) const {
    if (type != other.type) {
      return type <=> other.type;
    }
    if (leaning != other.leaning) {
      return leaning <=> other.leaning;
    }
    if (least != other.least) {
      return std::strong_order(least, other.least);
    }
    return most == other.most ? std::strong_ordering::equal : std::strong_order(most, other.most);
  }
};

/// The values that a slot takes: the union of any span, closed lists, patterns, types and children.
struct ValueRule {
  bool span = false;
  /// Names of the ontology's lists.
  std::vector<std::string> lists = {};
  /// RE2 patterns, each matched against a whole span.
  std::vector<std::string> patterns = {};
  /// The first that reads a span resolves it.
  std::vector<TypeRule> types = {};
  /// Names of the intents and groups of the slot's own domain that it may hold.
  std::vector<std::string> children = {};

  /// Whether it takes any value that has no child.
  bool takes_words() const { return span || !lists.empty() || !patterns.empty() || !types.empty(); }

  auto operator<=>(const ValueRule&) const = default;
};

struct SlotSpec {
  std::string name;
  ValueRule rule = {};
  bool required = false;
  bool repeated = false;
  std::string description = {};
  /// It takes what makes the command depend on something: "if it rains", "in ten minutes".
  bool condition = false;

  bool operator==(const SlotSpec&) const = default;
};

struct IntentSpec {
  std::string name;
  std::vector<SlotSpec> slots = {};
  std::string description = {};
  /// Ways of saying it, such as "(turn|switch) on [the] {device}", which training draws rows from.
  std::vector<std::string> templates = {};
  /// Only a slot can hold it. It is never a request of its own.
  bool group = false;

  bool operator==(const IntentSpec&) const = default;
};

struct DomainSpec {
  std::string name;
  std::vector<IntentSpec> intents = {};
  std::string description = {};

  bool operator==(const DomainSpec&) const = default;
};

/// What `<name>` stands for in a template: any one of its own.
struct TemplateRule {
  std::string name;
  std::vector<std::string> templates = {};

  bool operator==(const TemplateRule&) const = default;
};

/// All that an utterance can mean.
struct ESPALIER_API Ontology {
  std::vector<ValueList> lists;
  std::vector<DomainSpec> domains;
  /// A BCP 47 tag, such as `de` or `zh-CN`. Numbers, durations and times are read in it.
  std::string language = "en";
  std::vector<TemplateRule> rules = {};
  /// Templates of speech that asks for nothing here.
  std::vector<std::string> out_of_scope = {};

  /// Reads the `.onto` language. `source` names the text in messages.
  /// Throws OntologyError, with the line, the column and a caret.
  static Ontology parse(std::string_view text, std::string_view source = "ontology");

  /// Reads an `.onto` file. Throws as `parse` does, and Error if the file cannot be read.
  static Ontology load(const std::filesystem::path& path);

  /// The `.onto` text that parses back to this ontology.
  std::string print() const;

  bool operator==(const Ontology&) const = default;
};

/// The list, domain, intent or slot called `name` among `items`, or null.
template <typename Items>
auto* find_named(Items& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Items::value_type::name);
  return found == items.end() ? nullptr : &*found;
}

}  // namespace espalier
