#include "engine/stream/pipeline.h"

#include <sched.h>
#include <atomic>
#include <condition_variable>
#include <future>
#include <map>
#include <mutex>

#include "engine/inference.h"
#include "layers/one_thread.h"

namespace espalier {
namespace {

/// Calls `work` on each of so many threads, and throws what any of them did once all have ended.
void run_on(int threads, const auto& work) {
  std::vector<std::future<void>> others;
  for (int started = 1; started < threads; ++started) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  std::ranges::for_each(others, &std::future<void>::get);
}

Chunk answer(Chunk chunk, const Parser& parser, const Stages& stages) {
  std::vector<std::string> texts;
  texts.reserve(chunk.requests.size());
  for (const Request& request : chunk.requests) {
    texts.push_back(request.error ? "" : request.input);
  }
  chunk.outcomes = parser.parse_batch(texts);
  for (std::size_t index = 0; const Request& request : chunk.requests) {
    Outcome& outcome = chunk.outcomes[index++];
    if (request.error) {
      outcome = *request.error;
    }
    chunk.text += stages.print(request, outcome);
  }
  return chunk;
}

/// Deals chunks to threads, and puts their answers back in order.
class Stream {
 public:
  /// At most `window` chunks are read and not yet written.
  Stream(const Parser& parser, const Stages& stages, std::size_t window)
      : parser_(parser), stages_(stages), window_(window) {}

  void work() try {
    while (auto numbered = take()) {
      finish(numbered->first, answer(std::move(numbered->second), parser_, stages_));
    }
  } catch (...) {
    const std::scoped_lock lock(writing_);
    failed_ = true;
    written_more_.notify_all();
    throw;
  }

 private:
  std::optional<std::pair<std::size_t, Chunk>> take() {
    const std::scoped_lock turn(reading_);
    {
      std::unique_lock lock(writing_);
      written_more_.wait(lock, [&] { return failed_ || read_ - written_ < window_; });
      ended_ |= failed_;
    }
    if (std::exchange(ended_, true)) {  // And so it stays, if reading throws.
      return std::nullopt;
    }
    Chunk chunk{stages_.read()};
    ended_ = chunk.requests.empty();
    return ended_ ? std::nullopt : std::optional(std::pair(read_++, std::move(chunk)));
  }

  void finish(std::size_t number, Chunk chunk) {
    const std::scoped_lock lock(writing_);
    answered_.emplace(number, std::move(chunk));
    while (const auto next = answered_.extract(written_)) {
      stages_.write(next.mapped());
      ++written_;
    }
    written_more_.notify_all();
  }

  const Parser& parser_;
  const Stages& stages_;
  std::size_t window_;

  std::mutex reading_;
  std::size_t read_ = 0;
  bool ended_ = false;

  std::mutex writing_;
  std::condition_variable written_more_;
  std::map<std::size_t, Chunk> answered_;
  std::size_t written_ = 0;
  bool failed_ = false;
};

}  // namespace

int available_threads() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::size_t chunk_lines(Device device) {
  return cuda::accelerator_for(device) == nullptr ? 1024 : 8192;
}

void parse_stream(const Parser& parser, const Stages& stages, int threads) {
  Stream stream(parser, stages, 2 * static_cast<std::size_t>(threads));
  run_on(threads, [&] { stream.work(); });
}

std::vector<Outcome> parse_all(const TensorFile& model, const ParserOptions& options,
                               bool constrained, std::span<const std::string> texts, int threads) {
  const Inference inference(ModelInfo::read(model), model.tensors, options,
                            cuda::accelerator_for(options.device), constrained);
  const std::size_t chunk_size = chunk_lines(options.device);
  std::vector<Outcome> outcomes(texts.size());
  std::atomic<std::size_t> dealt = 0;
  run_on(threads, [&] {
    const cpu::OneThread alone;
    for (auto first = dealt.fetch_add(chunk_size); first < texts.size();
         first = dealt.fetch_add(chunk_size)) {
      const auto chunk = texts.subspan(first, std::min(chunk_size, texts.size() - first));
      std::ranges::move(inference.parse(chunk), &outcomes[first]);
    }
  });
  return outcomes;
}

}  // namespace espalier
