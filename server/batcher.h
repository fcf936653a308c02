#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <thread>

#include "espalier/parser.h"

namespace espalier::server {

struct Question {
  std::string text;
  RequestOptions options = {};
};

/// Parses what many threads ask on a few threads of its own. It never waits for a batch to fill: a
/// batch is whatever has arrived while they were busy, and has the options of the oldest.
class Batcher {
 public:
  using Work =
      std::function<std::vector<Outcome>(const RequestOptions&, std::span<const std::string>)>;

  struct Sizes {
    int threads = 1;
    /// The most questions that may wait.
    std::size_t queue = 1;
    std::size_t batch = 1;
  };

  Batcher(Work work, const Sizes& sizes);

  /// Waits for an outcome for each question, and throws whatever the work did. If the queue has no
  /// room for them all, it takes none and returns nothing.
  std::optional<std::vector<Outcome>> ask(std::span<const Question> questions);

  std::size_t waiting() const;

 private:
  struct Entry {
    const Question* question;
    std::promise<Outcome> outcome = {};
  };

  /// Empty only once `stop` is requested.
  std::list<Entry> take(const std::stop_token& stop);
  void answer(std::list<Entry> batch) const;

  Work work_;
  Sizes sizes_;
  mutable std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::list<Entry> queue_;
  /// Last, so that they end first.
  std::vector<std::jthread> workers_;
};

}  // namespace espalier::server
