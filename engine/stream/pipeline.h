#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "engine/stream/input_rows.h"

// Parsing on several threads, which are oneTBB's. No more are used than there are cores, except by
// a stream that may go to a GPU.
namespace espalier {

/// Some consecutive rows on their way through the pipeline.
struct Chunk {
  std::vector<InputRow> rows;
  std::vector<Outcome> outcomes = {};
  /// What `print` made of them.
  std::string text = {};
};

struct Stages {
  /// The next rows. If `may_wait`, there are none only at the end; otherwise also when none has
  /// arrived yet.
  std::function<std::vector<InputRow>(bool may_wait)> read;
  /// Called on any thread, several at once.
  std::function<std::string(const InputRow&, const Outcome&)> print;
  /// Called for one chunk at a time, in input order, as soon as its turn has come.
  std::function<void(const Chunk&)> write;
};

/// The cores that this process may use.
int available_threads();

/// For just before a fork, which copies no threads: both processes then start their own. It does
/// nothing while another thread that has parsed is alive, and the child then parses on one thread.
void stop_idle_threads();

/// How many lines a thread should take at once, so that batches of like length can form.
std::size_t chunk_lines(const Engine& engine);

/// An outcome for each of `rows`: its own error, or else the engine's answer to its request.
std::vector<Outcome> parse_rows(const Engine& engine, std::span<InputRow> rows, Workers workers);

/// Streams rows through `engine`, holding only a few chunks at a time. It waits for more only once
/// all that it has read is written.
void parse_stream(const Engine& engine, const Stages& stages, int threads);

/// An outcome for each of `requests`, in order. They are taken a chunk at a time.
std::vector<Outcome> parse_all(const Engine& engine, std::span<const Request> requests,
                               int threads);

/// The same without the grammar.
std::vector<FirstChoiceOutcome> all_first_choices(const Engine& engine,
                                                  std::span<const Request> requests, int threads);

}  // namespace espalier
