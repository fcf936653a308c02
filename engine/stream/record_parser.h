#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "engine/engine.h"
#include "engine/stream/input_rows.h"
#include "io/cache.h"

namespace espalier {

/// Gives `row` its own `options`, which are JSON, or else the error that they are unusable.
void set_options(InputRow& row, std::string_view options);

/// An Engine as other languages see it: options come as JSON, and answers leave as records.
class RecordParser {
 public:
  /// `options` are a request's, and `ontology`, `device`, `precision`, `early_exit` and `plugins`.
  /// They are laid over `loading`. Throws Error for an unknown key, and as Parser's constructor
  /// does.
  static RecordParser open(const std::filesystem::path& model, std::string_view options,
                           ParserOptions loading = {});

  /// `options` are not even read if they came lately. Throws as `read_request_options` and Parser's
  /// `with` do.
  RecordParser with(std::string_view options) const;

  const Engine& engine() const { return *engine_; }
  std::string record(const InputRow& row, const Outcome& outcome) const;

 private:
  explicit RecordParser(Engine engine);

  std::shared_ptr<const Engine> engine_;
  std::shared_ptr<Cache<RecordParser>> by_options_;
};

}  // namespace espalier
