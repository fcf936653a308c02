#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/stream/requests.h"
#include "espalier/parser.h"
#include "model/tensor_file.h"

// Parsing on several threads.
namespace espalier {

/// Some consecutive requests on their way through the pipeline.
struct Chunk {
  std::vector<Request> requests;
  std::vector<Outcome> outcomes = {};
  /// What `print` made of them.
  std::string text = {};
};

struct Stages {
  /// The next requests, or none at the end. It may wait.
  std::function<std::vector<Request>()> read;
  /// Called on any thread, several at once.
  std::function<std::string(const Request&, const Outcome&)> print;
  /// Called for one chunk at a time, in input order, as soon as its turn has come.
  std::function<void(const Chunk&)> write;
};

/// The cores that this process may use.
ESPALIER_API int available_threads();

/// How many lines a thread should take at once, so that batches of like length can form.
ESPALIER_API std::size_t chunk_lines(Device device);

/// Streams requests through `parser`, holding only a few chunks at a time.
ESPALIER_API void parse_stream(const Parser& parser, const Stages& stages, int threads);

/// Loads `model` and parses `texts`. Unless `constrained`, a frame is the model's first choices and
/// may be invalid, and `truncated` marks one whose choices spell no tree at all. An intent of
/// confidence 0 only stands in for the one that some slots lack.
/// Throws as Parser's constructor does.
ESPALIER_API std::vector<Outcome> parse_all(const TensorFile& model, const ParserOptions& options,
                                            bool constrained, std::span<const std::string> texts,
                                            int threads);

}  // namespace espalier
