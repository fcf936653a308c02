#include "engine/pipeline.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "engine/inference.h"

namespace espalier {
namespace {

void run_on(int threads, const auto& work) {
  set_tensor_threads(1);
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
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

}  // namespace

int available_threads() {
  return tbb::this_task_arena::max_concurrency();
}

std::size_t chunk_lines(Device device) {
  return cuda::accelerator_for(device) == nullptr ? 1024 : 8192;
}

void parse_stream(const Parser& parser, const Stages& stages, int threads) {
  const auto read = [&](tbb::flow_control& control) {
    Chunk chunk{stages.read()};
    if (chunk.requests.empty()) {
      control.stop();
    }
    return chunk;
  };
  const auto parse = [&](Chunk chunk) { return answer(std::move(chunk), parser, stages); };
  run_on(threads, [&] {
    tbb::parallel_pipeline(
        2 * threads,
        tbb::make_filter<void, Chunk>(tbb::filter_mode::serial_in_order, read) &
            tbb::make_filter<Chunk, Chunk>(tbb::filter_mode::parallel, parse) &
            tbb::make_filter<Chunk, void>(tbb::filter_mode::serial_in_order, stages.write));
  });
}

std::vector<Outcome> parse_all(const TensorFile& model, const ParserOptions& options,
                               bool constrained, std::span<const std::string> texts, int threads) {
  const Inference inference(ModelInfo::read(model), model.tensors, options,
                            cuda::accelerator_for(options.device), constrained);
  const std::size_t chunk_size = chunk_lines(options.device);
  std::vector<Outcome> outcomes(texts.size());
  run_on(threads, [&] {
    tbb::parallel_for(std::size_t{0}, texts.size(), chunk_size, [&](std::size_t first) {
      const auto chunk = texts.subspan(first, std::min(chunk_size, texts.size() - first));
      std::ranges::move(inference.parse(chunk), &outcomes[first]);
    });
  });
  return outcomes;
}

}  // namespace espalier
