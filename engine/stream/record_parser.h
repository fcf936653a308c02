#pragma once

#include "engine/stream/requests.h"
#include "espalier/parser.h"

namespace espalier {

/// A Parser as other languages see it: options come as JSON, and answers leave as records.
class RecordParser {
 public:
  /// `options` are laid over `loading`. Throws as `read_options` and Parser's constructor do.
  static RecordParser open(const std::filesystem::path& model, const Json& options,
                           ParserOptions loading = {});

  /// Throws as `read_request_options` and Parser's `with` do.
  RecordParser with(const Json& options) const;

  const Parser& parser() const { return parser_; }
  Device device() const { return device_; }

  Json record(const Request& request, const Outcome& outcome) const;

 private:
  RecordParser(Parser parser, Device device) : parser_(std::move(parser)), device_(device) {}

  RecordParser changed(const RequestOptions& request) const;

  Parser parser_;
  Device device_;
  int n_best_ = 1;
};

}  // namespace espalier
