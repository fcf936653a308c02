#include "engine/stream/pipeline.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include "engine/task_scope.h"

namespace espalier {
namespace {

/// Asked for more threads than it may start, TBB would print a warning.
tbb::task_arena arena_of(int threads) {
  const std::size_t most =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return {static_cast<int>(std::min<std::size_t>(threads, most))};
}

/// A chunk in the pipeline. Thrown at once, a failure would cancel the chunks before it, so it is
/// kept until those are written.
struct ChunkInFlight {
  Chunk chunk;
  std::exception_ptr failure;
};

void answer(Chunk& chunk, const Engine& engine, const Stages& stages) {
  chunk.outcomes = parse_rows(engine, chunk.rows, Workers::arena);
  for (auto outcome = chunk.outcomes.begin(); const InputRow& row : chunk.rows) {
    chunk.text += stages.print(row, *outcome++);
  }
}

/// Answers `first`, and all that arrives meanwhile. No stage waits for input, so every thread is
/// free to parse.
void answer_arrivals(std::vector<InputRow> first, const Engine& engine, const Stages& stages) {
  // Chunks end in order, so each place is free again when its turn comes round.
  std::vector<ChunkInFlight> jobs(std::size_t{2} * tbb::this_task_arena::max_concurrency());
  std::size_t started = 0;
  std::exception_ptr read_failure;
  const auto read = [&](tbb::flow_control& control) {
    const TaskScope scope;
    ChunkInFlight* const job = &jobs[started++ % jobs.size()];
    try {
      job->chunk.rows = first.empty() ? stages.read(/*may_wait=*/false) : std::exchange(first, {});
    } catch (...) {
      read_failure = std::current_exception();
    }
    if (job->chunk.rows.empty()) {
      control.stop();
    }
    return job;
  };
  const auto parse = [&](ChunkInFlight* job) {
    const TaskScope scope;
    try {
      answer(job->chunk, engine, stages);
    } catch (...) {
      job->failure = std::current_exception();
    }
    return job;
  };
  const auto write = [&](ChunkInFlight* job) {
    const TaskScope scope;
    if (job->failure) {
      std::rethrow_exception(job->failure);
    }
    stages.write(std::exchange(job->chunk, {}));
  };

  using enum tbb::filter_mode;
  const auto filters = tbb::make_filter<void, ChunkInFlight*>(serial_in_order, read) &
                       tbb::make_filter<ChunkInFlight*, ChunkInFlight*>(parallel, parse) &
                       tbb::make_filter<ChunkInFlight*, void>(serial_in_order, write);
  {
    const TaskScope scope;
    tbb::parallel_pipeline(jobs.size(), filters);
  }
  if (read_failure) {
    std::rethrow_exception(read_failure);
  }
}

/// What `method` of `engine` gives for each chunk of `requests`, end to end.
template <typename Method>
auto answer_in_chunks(const Engine& engine, Method method, std::span<const Request> requests,
                      int threads) {
  const std::size_t chunk_size = chunk_lines(engine);
  decltype((engine.*method)(requests, Workers::arena)) outcomes(requests.size());
  arena_of(threads).execute([&] {
    const auto answer_one = [&](std::size_t first) {
      const TaskScope scope;
      const auto chunk = requests.subspan(first, std::min(chunk_size, requests.size() - first));
      std::ranges::move((engine.*method)(chunk, Workers::arena), &outcomes[first]);
    };
    // Unlike `share_out`, this lets the waiting thread help with the batches of others' chunks.
    const TaskScope scope;
    tbb::parallel_for(std::size_t{0}, requests.size(), chunk_size, answer_one);
  });
  return outcomes;
}

}  // namespace

int available_threads() {
  return tbb::info::default_concurrency();
}

void stop_idle_threads() {
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
}

std::size_t chunk_lines(const Engine& engine) {
  return engine.devices().device() == Device::cpu ? 1024 : 4096;
}

std::vector<Outcome> parse_rows(const Engine& engine, std::span<InputRow> rows, Workers workers) {
  // Lists may be long, so the requests are lent rather than copied.
  std::vector<Request> requests;
  requests.reserve(rows.size());
  for (InputRow& row : rows) {
    requests.push_back(row.error ? Request() : std::move(row.request));
  }
  std::vector<Outcome> outcomes = engine.parse(requests, workers);
  for (std::size_t at = 0; InputRow& row : rows) {
    if (row.error) {
      outcomes[at] = *row.error;
    } else {
      row.request = std::move(requests[at]);
    }
    ++at;
  }
  return outcomes;
}

void parse_stream(const Engine& engine, const Stages& stages, int threads) {
  // A thread that waits for a GPU leaves its core idle, and extra threads fill those cores.
  std::optional<tbb::global_control> more_than_cores;
  if (engine.devices().device() != Device::cpu && threads >= available_threads()) {
    threads = available_threads() * 3 / 2;
    more_than_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  tbb::task_arena arena = arena_of(threads);
  for (auto first = stages.read(/*may_wait=*/true); !first.empty();
       first = stages.read(/*may_wait=*/true)) {
    arena.execute([&] { answer_arrivals(std::move(first), engine, stages); });
  }
}

std::vector<Outcome> parse_all(const Engine& engine, std::span<const Request> requests,
                               int threads) {
  return answer_in_chunks(engine, &Engine::parse, requests, threads);
}

std::vector<FirstChoiceOutcome> all_first_choices(const Engine& engine,
                                                  std::span<const Request> requests, int threads) {
  return answer_in_chunks(engine, &Engine::first_choices, requests, threads);
}

}  // namespace espalier
