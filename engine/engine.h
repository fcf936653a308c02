#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/devices.h"
#include "engine/readout.h"

namespace espalier {

using FirstChoiceOutcome = std::variant<FirstChoice, InputError>;

/// Which threads work on the batches of one call.
enum class Workers {
  caller,
  /// All those of the TBB arena that the caller is in.
  arena,
};

/// Each of `texts`, with no options of its own.
std::vector<Request> requests_for(std::span<const std::string> texts);

/// What every interface parses with, and the one place where requests are batched. Copies share the
/// weights and the grammars.
class Engine {
 public:
  /// It runs as `placement` says, whatever `options.device` does. Throws as Parser's constructor
  /// does.
  Engine(const ModelInfo& info, const StoredTensors& weights, const ParserOptions& options,
         Placement placement = {});

  /// As Parser's constructor.
  static Engine load(const std::filesystem::path& model, const ParserOptions& options = {});

  /// As Parser's.
  Engine with(RequestOptions options) const;

  std::vector<Outcome> parse(std::span<const Request> requests,
                             Workers workers = Workers::caller) const;
  std::vector<FirstChoiceOutcome> first_choices(std::span<const Request> requests,
                                                Workers workers = Workers::caller) const;
  /// The best reading of each, to calibrate by.
  std::vector<std::variant<RawReading, InputError>> raw_readings(
      std::span<const Request> requests) const;

  const Devices& devices() const { return *devices_; }

  /// For a request that has no options of its own.
  const SearchOptions& search_options() const { return settings_.search(); }
  const Ontology& ontology() const;
  /// The one that it was trained with, without the entries of its lists.
  const Ontology& model_ontology() const { return settings_.model_ontology(); }

  /// The text of `request` as the model sees it. Throws InputError where `parse` gives one.
  Utterance tokenize(const Request& request) const;

 private:
  struct LazyOntology;

  /// `read` makes an Answer of what was found in a request. A text without a token gets `blank`.
  template <typename Answer, typename Read>
  std::vector<std::variant<Answer, InputError>> answer(std::span<const Request> requests,
                                                       bool constrained, Workers workers,
                                                       const Answer& blank, const Read& read) const;

  RequestSettings settings_;
  std::shared_ptr<LazyOntology> ontology_;
  std::shared_ptr<const Tokenizer> tokenizer_;
  std::shared_ptr<const WordAccountant> accountant_;
  std::shared_ptr<const Readout> readout_;
  /// Null if the model has none.
  std::shared_ptr<const FirstStage> first_stage_;
  std::shared_ptr<Devices> devices_;
};

}  // namespace espalier
