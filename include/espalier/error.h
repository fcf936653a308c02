#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

/// Marks what libespalier exports. Everything else is hidden.
#define ESPALIER_API __attribute__((visibility("default")))

namespace espalier {

/// The base of all that Espalier throws. `what()` is written for the person running the program.
class ESPALIER_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An ontology that is malformed, or that the grammar cannot enforce.
class ESPALIER_API OntologyError : public Error {
 public:
  using Error::Error;
};

/// A model file that is damaged, or that this version cannot read.
class ESPALIER_API ModelError : public Error {
 public:
  using Error::Error;
};

/// An encoder library that cannot be found or loaded, or that breaks its contract.
class ESPALIER_API PluginError : public Error {
 public:
  using Error::Error;
};

/// One utterance or record that is unusable, where its neighbours may be fine.
class ESPALIER_API InputError : public Error {
 public:
  InputError(std::string code, const std::string& message)
      : Error(message), code_(std::make_shared<const std::string>(std::move(code))) {}

  /// A stable name for the cause, such as `invalid_utf8`.
  const std::string& code() const noexcept { return *code_; }

 private:
  /// Shared, so that copying the exception cannot throw.
  std::shared_ptr<const std::string> code_;
};

}  // namespace espalier
