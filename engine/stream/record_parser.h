#pragma once

#include "engine/stream/requests.h"
#include "espalier/parser.h"
#include "io/cache.h"

namespace espalier {

/// Throws Error if `text` is not JSON.
Json parse_options(std::string_view text);

/// A Parser as other languages see it: options come as JSON, and answers leave as records.
class RecordParser {
 public:
  /// `options` are laid over `loading`. Throws as `read_options` and Parser's constructor do.
  static RecordParser open(const std::filesystem::path& model, const Json& options,
                           ParserOptions loading = {});

  /// `options` is JSON text, which is not even read if it came lately. Throws as
  /// `read_request_options` and Parser's `with` do.
  RecordParser with(std::string_view options) const;

  const Parser& parser() const { return parser_; }

  Json record(const Request& request, const Outcome& outcome) const;

 private:
  explicit RecordParser(Parser parser);

  RecordParser changed(const RequestOptions& request) const;

  Parser parser_;
  int n_best_ = 1;
  std::shared_ptr<Cache<RecordParser>> by_options_;
};

}  // namespace espalier
