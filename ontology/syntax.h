#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// An `.onto` file as it was written: every word keeps its place, and nothing is checked yet.
namespace espalier::syntax {

/// A fault at a byte of the source.
struct Fault {
  std::size_t at;
  std::string message;
};

struct Word {
  enum class Form { bare, quoted, pattern, type };

  std::string text;
  Form form = Form::bare;
  std::size_t at = 0;
};

struct Entry {
  Word value;
  std::vector<Word> synonyms;
};

struct List {
  Word name;
  bool exact = false;
  std::vector<Entry> entries;
};

struct Slot {
  Word name;
  std::vector<Word> alternatives;
  std::vector<Word> modifiers;
  Word description;
};

struct Intent {
  Word name;
  Word description;
  std::vector<Slot> slots = {};
  std::vector<Word> templates = {};
  bool group = false;
};

struct Domain {
  Word name;
  Word description;
  std::vector<Intent> intents;
};

struct Rule {
  Word name;
  /// Whether it was written with +=.
  bool adds = false;
  std::vector<Word> templates;
};

struct File {
  std::vector<Word> languages;
  std::vector<List> lists;
  std::vector<Domain> domains;
  std::vector<Rule> rules;
  std::vector<Word> out_of_scope;
};

/// Throws Fault.
File parse(std::string_view source);

/// A Word of the form `type`, taken apart.
struct Type {
  std::string name;
  std::optional<double> least;
  std::optional<double> most;
  std::string leaning;
};

/// Throws Fault.
Type parse_type(const Word& word);

/// The white space beyond ASCII that editors and input methods leave in files.
inline constexpr std::array wide_blanks = {"\uFEFF", "\u00A0", "\u3000"};

/// What word processors put in place of a string's straight quotes.
inline constexpr const char* opening_quote = "“";
inline constexpr const char* closing_quote = "”";

/// Whether a name that holds `byte` can be written without quotes.
constexpr bool is_name_byte(char byte) {
  const bool letter = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
  const bool digit = byte >= '0' && byte <= '9';
  const bool beyond_ascii = static_cast<unsigned char>(byte) >= 0x80;
  return letter || digit || beyond_ascii || byte == '_' || byte == '-' || byte == '.';
}

}  // namespace espalier::syntax
