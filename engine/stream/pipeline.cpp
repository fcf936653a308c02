#include "engine/stream/pipeline.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include "engine/share_out.h"
#include "engine/task_scope.h"
#include "records/record_json.h"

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
struct Job {
  Chunk chunk;
  std::exception_ptr failure;
};

/// Parses the requests at `rows`, which all have the same options.
void answer_alike(Chunk& chunk, std::span<const std::size_t> rows, const Inference& inference) {
  std::optional<Inference> changed;
  try {
    changed = inference.with(chunk.requests[rows.front()].options);
  } catch (const Error& error) {
    for (const std::size_t row : rows) {
      chunk.outcomes[row] = InputError(invalid_options, std::string("options: ") + error.what());
    }
    return;
  }
  std::vector<std::string> texts;
  texts.reserve(rows.size());
  for (const std::size_t row : rows) {
    texts.push_back(chunk.requests[row].input);
  }
  for (auto row = rows.begin(); Outcome& outcome : changed->parse(texts, Workers::arena)) {
    chunk.outcomes[*row++] = std::move(outcome);
  }
}

void answer(Chunk& chunk, const Parser& parser, const Stages& stages) {
  chunk.outcomes.resize(chunk.requests.size());
  std::vector<std::size_t> waiting;
  for (std::size_t row = 0; const Request& request : chunk.requests) {
    if (request.error) {
      chunk.outcomes[row++] = *request.error;
    } else {
      waiting.push_back(row++);
    }
  }
  std::vector<std::span<const std::size_t>> groups;
  for (std::span rest(waiting); !rest.empty();) {
    const RequestOptions& options = chunk.requests[rest.front()].options;
    const auto others = std::ranges::partition(
        rest, [&](std::size_t row) { return chunk.requests[row].options == options; });
    groups.emplace_back(rest.first(rest.size() - others.size()));
    rest = others;
  }
  share_out(groups.size(),
            [&](std::size_t group) { answer_alike(chunk, groups[group], Inference::of(parser)); });
  for (std::size_t row = 0; row < chunk.requests.size(); ++row) {
    chunk.text += stages.print(chunk.requests[row], chunk.outcomes[row]);
  }
}

/// Answers `first`, and all that arrives meanwhile. No stage waits for input, so every thread is
/// free to parse.
void answer_arrivals(std::vector<Request> first, const Parser& parser, const Stages& stages) {
  // Jobs end in order, so each place is free again when its turn comes round.
  std::vector<Job> jobs(std::size_t{2} * tbb::this_task_arena::max_concurrency());
  std::size_t started = 0;
  std::exception_ptr read_failure;
  const auto read = [&](tbb::flow_control& control) {
    const TaskScope scope;
    Job* const job = &jobs[started++ % jobs.size()];
    try {
      job->chunk.requests =
          first.empty() ? stages.read(/*may_wait=*/false) : std::exchange(first, {});
    } catch (...) {
      read_failure = std::current_exception();
    }
    if (job->chunk.requests.empty()) {
      control.stop();
    }
    return job;
  };
  const auto parse = [&](Job* job) {
    const TaskScope scope;
    try {
      answer(job->chunk, parser, stages);
    } catch (...) {
      job->failure = std::current_exception();
    }
    return job;
  };
  const auto write = [&](Job* job) {
    const TaskScope scope;
    if (job->failure) {
      std::rethrow_exception(job->failure);
    }
    stages.write(std::exchange(job->chunk, {}));
  };

  using enum tbb::filter_mode;
  const auto filters = tbb::make_filter<void, Job*>(serial_in_order, read) &
                       tbb::make_filter<Job*, Job*>(parallel, parse) &
                       tbb::make_filter<Job*, void>(serial_in_order, write);
  {
    const TaskScope scope;
    tbb::parallel_pipeline(jobs.size(), filters);
  }
  if (read_failure) {
    std::rethrow_exception(read_failure);
  }
}

/// What `answer` gives for each chunk of `texts`, end to end.
template <typename Answer>
auto answer_in_chunks(std::span<const std::string> texts, std::size_t chunk_size, int threads,
                      const Answer& answer) {
  decltype(answer(texts)) outcomes(texts.size());
  arena_of(threads).execute([&] {
    const auto answer_one = [&](std::size_t first) {
      const TaskScope scope;
      const auto chunk = texts.subspan(first, std::min(chunk_size, texts.size() - first));
      std::ranges::move(answer(chunk), &outcomes[first]);
    };
    // Unlike `share_out`, this lets the waiting thread help with the batches of others' chunks.
    const TaskScope scope;
    tbb::parallel_for(std::size_t{0}, texts.size(), chunk_size, answer_one);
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

std::size_t chunk_lines(Device device) {
  return device == Device::cpu ? 1024 : 4096;
}

void parse_stream(const Parser& parser, const Stages& stages, int threads) {
  // A thread that waits for a GPU leaves its core idle, and extra threads fill those cores.
  std::optional<tbb::global_control> more_than_cores;
  if (Inference::of(parser).device() != Device::cpu && threads >= available_threads()) {
    threads = available_threads() * 3 / 2;
    more_than_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  tbb::task_arena arena = arena_of(threads);
  for (auto first = stages.read(/*may_wait=*/true); !first.empty();
       first = stages.read(/*may_wait=*/true)) {
    arena.execute([&] { answer_arrivals(std::move(first), parser, stages); });
  }
}

std::vector<Outcome> parse_all(const Inference& inference, std::span<const std::string> texts,
                               std::size_t chunk_size, int threads) {
  return answer_in_chunks(texts, chunk_size, threads,
                          [&](auto chunk) { return inference.parse(chunk, Workers::arena); });
}

std::vector<FirstChoiceOutcome> all_first_choices(const Inference& inference,
                                                  std::span<const std::string> texts,
                                                  std::size_t chunk_size, int threads) {
  return answer_in_chunks(texts, chunk_size, threads, [&](auto chunk) {
    return inference.first_choices(chunk, Workers::arena);
  });
}

}  // namespace espalier
