#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "corpus/corpus.h"
#include "io/json.h"
#include "io/lines.h"

namespace espalier {

/// Whether `head`, the start of a YAML or JSON file, has one of hassil's own keys.
bool looks_like_hassil(std::string_view head);

/// Reads the sentences of hassil, which Home Assistant uses, as templates. What one file declares
/// holds for all.
class HassilReader {
 public:
  explicit HassilReader(Corpus& corpus) : corpus_(corpus) {}

  /// Throws Error if it is neither YAML nor JSON, or has the wrong shape.
  void read(LineReader& lines);

  /// Gives the corpus's entities the templates of all that was read. A faulty sentence is left out,
  /// with an error. Throws Error if files were read and no sentence is left.
  void declare_templates();

 private:
  void read_language(const std::string& language, const std::string& place);
  void read_declarations(const Json& file, const std::string& place);

  Corpus& corpus_;
  /// All the files' `lists` and `expansion_rules`, and their `skip_words`.
  Json shared_ = Json::object();
  /// Each entry of an intent's `data`, with the intent's name and its own place.
  struct Block {
    std::string intent;
    std::string place;
    Json data;
  };
  std::vector<Block> blocks_;
  std::vector<std::string> files_;
  std::string language_;
};

}  // namespace espalier
