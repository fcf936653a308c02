#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "espalier/error.h"
#include "espalier/frame.h"
#include "espalier/ontology.h"
#include "espalier/precision.h"

namespace espalier {

enum class Backend {
  tuned,   ///< Fast. On one CPU, BiRGAT gives a text the same bits in any batch and thread.
  tensor,  ///< Plain libtorch, the reference.
};

enum class Device {
  automatic,  ///< The CPU, and a usable GPU for large batches once they add up.
  cpu,
  cuda,  ///< The first GPU that the process can see.
};

struct ParserOptions {
  int beam = 5;
  /// How many different frames to look for. More than `beam` widens the beam.
  int n_best = 1;
  /// A frame that needs more actions than this is closed early and marked as truncated.
  int max_steps = 1024;
  /// Allow only these, each a DOMAIN or a DOMAIN.INTENT.
  std::vector<std::string> only = {};
  /// A part of the model's ontology, whose slots may have other value rules.
  std::optional<Ontology> ontology = std::nullopt;
  /// Frames less likely than this, candidates aside, are rejected. By default that is 0, or
  /// `narrowed_min_confidence` where `only` or `ontology` rules something out.
  std::optional<double> min_confidence = std::nullopt;
  Backend backend = Backend::tuned;
  /// Encoder libraries, besides those that are found anyway.
  std::vector<std::filesystem::path> plugins = {};
  Device device = Device::automatic;
  /// Left unset, it is the fastest for the tuned back end on this CPU, and else `fp32`. The tensor
  /// back end has only `fp32`, and a GPU has no `int8`.
  std::optional<Precision> precision = std::nullopt;
  /// A hypothesis is dropped if it is less likely than this share of the `n_best`th best one of its
  /// length. With 0, none is. Taggers ignore it.
  double prune = 0.05;
  /// The moment from which times are resolved, in ISO 8601. By default it is the clock at each
  /// call.
  std::optional<std::string> now = std::nullopt;
  /// A frame that has more intents keeps those that come first, and is marked as truncated.
  int max_intents = 64;
  /// Whether a request that the model's first stage is sure of is answered without a search.
  bool early_exit = true;

  static constexpr double narrowed_min_confidence = 0.05;
};

/// What one request may change without loading the model again. Whatever is unset stays as it was.
struct RequestOptions {
  std::optional<int> beam = std::nullopt;
  std::optional<int> n_best = std::nullopt;
  /// Allow only these, out of what the parser allows.
  std::vector<std::string> only = {};
  std::optional<double> min_confidence = std::nullopt;
  /// Each replaces the ontology's list of its name. If there is none, the slots of that name take
  /// its values and no others. Blank entries are passed over.
  std::vector<ValueList> lists = {};
  std::optional<std::string> now = std::nullopt;
  std::optional<int> max_intents = std::nullopt;

  bool operator==(const RequestOptions&) const = default;
};

/// A text, and the options that hold for it alone.
struct Request {
  std::string text;
  RequestOptions options = {};
};

/// Words of an utterance, and where they are.
struct UnexplainedWords {
  std::string text;
  Offsets offsets;

  bool operator==(const UnexplainedWords&) const = default;
};

/// One reading of an utterance. Its frame is valid against the parser's ontology.
struct Reading {
  Frame frame;
  /// The estimated probability that the frame is exactly right. It allows for `unexplained`, and a
  /// value with n candidates divides it by n.
  double confidence = 0;
  /// A limit closed the frame early.
  bool truncated = false;
  /// Words that are in no value, and that the model does not know as a way of asking for these
  /// intents. An empty frame has none.
  std::vector<UnexplainedWords> unexplained = {};

  bool operator==(const Reading&) const = default;
};

/// The answer for an utterance, and the readings that were passed over.
struct Parse : Reading {
  /// The best reading, if it was under `min_confidence`. The answer is then the empty frame.
  std::optional<Reading> rejected = std::nullopt;
  /// The next best, up to `n_best - 1` of them.
  std::vector<Reading> alternatives = {};

  bool operator==(const Parse&) const = default;
};

/// A parse, or why there is none.
using Outcome = std::variant<Parse, InputError>;

class Engine;

/// A loaded model. Copies share it, and any number of threads may parse at once. On the CPU, a call
/// works on the caller's thread alone.
class ESPALIER_API Parser {
 public:
  /// `model` is a file, or else the name of a bundled model. Throws ModelError, PluginError,
  /// OntologyError, or Error for an unreadable file, a bad option or a missing GPU.
  explicit Parser(const std::filesystem::path& model = bundled_model("assistant"),
                  const ParserOptions& options = {});

  /// A parser that shares this one's weights, for one request or for all of one user's.
  /// Throws OntologyError for a name that the ontology lacks, and Error for a number out of range.
  Parser with(const RequestOptions& options) const;

  /// Throws InputError if `text` is not UTF-8, is too long, or does not fit in the GPU's memory.
  Parse parse(const std::string& text) const;

  /// An outcome for each text, in order. Much faster than one text at a time.
  std::vector<Outcome> parse_batch(std::span<const std::string> texts) const;

  /// The same, each under its own options. They share batches unless they differ in `beam` or
  /// `n_best`. One whose options `with` would refuse gets an InputError, `invalid_options`.
  std::vector<Outcome> parse_batch(std::span<const Request> requests) const;

  /// The model's ontology, as the options narrowed it.
  const Ontology& ontology() const;

  /// The file of a model that comes with Espalier: `assistant`, in English, or `car-zh`, in
  /// Chinese.
  static std::filesystem::path bundled_model(const std::string& name = "assistant");

 private:
  std::shared_ptr<const Engine> engine_;
};

}  // namespace espalier
