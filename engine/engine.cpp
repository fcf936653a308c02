#include "engine/engine.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <algorithm>
#include <deque>
#include <functional>
#include <mutex>

#include "engine/choices.h"
#include "engine/task_scope.h"
#include "records/options_json.h"

namespace espalier {
namespace {

/// Prepares the requests of one call, and keeps what they refer to.
class RequestPreparer {
 public:
  RequestPreparer(const RequestSettings& settings, const Tokenizer& tokenizer)
      : common_(settings), tokenizer_(tokenizer) {}

  /// `request` must outlive this. Throws InputError.
  const PreparedRequest& add(const Request& request, std::size_t place) {
    const RequestSettings& settings = settings_for(request.options);
    CompiledLists::Shared overlay = settings.overlay_for(request.text);
    Utterance utterance =
        settings.scope().widest().tokenize(tokenizer_, request.text, overlay.get());
    return prepared_.emplace_back(place, &settings, std::move(overlay), std::move(utterance));
  }

 private:
  const RequestSettings& settings_for(const RequestOptions& options) try {
    if (options == RequestOptions()) {
      return common_;
    }
    const std::shared_ptr<const RequestOptions> borrowed(std::shared_ptr<void>(), &options);
    return own_.emplace_back(common_.with(borrowed));
  } catch (const Error& error) {
    throw unusable_options(error);
  }

  const RequestSettings& common_;
  const Tokenizer& tokenizer_;
  std::deque<RequestSettings> own_;
  std::deque<PreparedRequest> prepared_;
};

/// Calls `work` with each number below `count`, on the threads of the caller's arena. A failure
/// elsewhere in the arena cancels none of the calls, which would leave their results looking blank.
void share_out(std::size_t count, const auto& work) {
  tbb::task_group_context own(tbb::task_group_context::isolated);
  const auto task = [&](std::size_t number) {
    const TaskScope scope;
    work(number);
  };
  tbb::this_task_arena::isolate([&] {
    const TaskScope scope;
    tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner(), own);
  });
}

/// Calls `work` for each batch of `prepared`.
void for_each_batch(std::vector<const PreparedRequest*> prepared, const Searcher& searcher,
                    int threads, const auto& work) {
  const std::vector<PreparedRequests> batches = cut_into_batches(prepared, searcher, threads);
  // A GPU's batches are mostly few and large. If those were shared, this thread would sit idle
  // while another finished one.
  if (threads == 1 || (searcher.is_on_gpu() && batches.size() <= 4)) {
    std::ranges::for_each(batches, [&](PreparedRequests batch) { work(batch, searcher); });
  } else {
    share_out(batches.size(), [&](std::size_t number) { work(batches[number], searcher); });
  }
}

/// Models, options and texts differ a hundredfold in cost, so a few of the requests are timed.
Seconds estimate_time(PreparedRequests prepared, const Searcher& searcher, int threads,
                      const auto& work) {
  constexpr std::size_t sample = Devices::fewest_to_offload / 4;
  const auto began = std::chrono::steady_clock::now();
  for_each_batch({prepared.begin(), prepared.begin() + sample}, searcher, 1, work);
  const Seconds taken = std::chrono::steady_clock::now() - began;
  return taken * prepared.size() / sample / threads;
}

}  // namespace

std::vector<Request> requests_for(std::span<const std::string> texts) {
  std::vector<Request> requests;
  requests.reserve(texts.size());
  for (const std::string& text : texts) {
    requests.push_back({text});
  }
  return requests;
}

/// Parsing itself never needs the entries of all the lists together.
struct Engine::LazyOntology {
  std::once_flag filled;
  Ontology whole;
};

Engine::Engine(const ModelInfo& info, const StoredTensors& weights, const ParserOptions& options,
               Placement placement)
    : settings_(info, options),
      ontology_(std::make_shared<LazyOntology>()),
      tokenizer_(std::make_shared<Tokenizer>(info.make_tokenizer())),
      accountant_(std::make_shared<WordAccountant>(info)),
      readout_(std::make_shared<Readout>(info, accountant_)) {
  StoredTensors rest = weights;
  const StoredTensors own =
      info.has_boundary_tagger() ? take_boundary_weights(rest) : StoredTensors();
  if (info.has_boundary_tagger()) {
    const bool rounds = options.backend == Backend::tuned && placement.accelerator == nullptr;
    first_stage_ =
        std::make_shared<FirstStage>(info, own, rounds ? cpu_precision(options) : Precision::fp32,
                                     options.early_exit, accountant_);
  }
  devices_ = std::make_shared<Devices>(info, rest, own, options, std::move(placement));
}

Engine Engine::load(const std::filesystem::path& model, const ParserOptions& options) {
  const TensorFile file = TensorFile::load(model_path(model));
  return {ModelInfo::read(file), file.tensors, options, Placement::of(options)};
}

Engine Engine::with(RequestOptions options) const {
  Engine changed = *this;
  if (!options.only.empty() || !options.lists.empty()) {
    changed.ontology_ = std::make_shared<LazyOntology>();
  }
  changed.settings_ = settings_.with(std::make_shared<RequestOptions>(std::move(options)));
  return changed;
}

const Ontology& Engine::ontology() const {
  std::call_once(ontology_->filled, [&] { ontology_->whole = settings_.ontology(); });
  return ontology_->whole;
}

Utterance Engine::tokenize(const Request& request) const {
  return RequestPreparer(settings_, *tokenizer_).add(request, 0).utterance;
}

template <typename Answer, typename Read>
std::vector<std::variant<Answer, InputError>> Engine::answer(std::span<const Request> requests,
                                                             bool constrained, Workers workers,
                                                             const Answer& blank,
                                                             const Read& read) const {
  std::vector<std::variant<Answer, InputError>> outcomes(requests.size(), blank);
  RequestPreparer preparer(settings_, *tokenizer_);
  std::vector<const PreparedRequest*> prepared;
  for (std::size_t place = 0; place < requests.size(); ++place) {
    try {
      if (const PreparedRequest& request = preparer.add(requests[place], place);
          request.utterance.size() > 0) {
        prepared.push_back(&request);
      }
    } catch (const InputError& error) {
      outcomes[place] = error;
    }
  }

  const Now clock = Now::from_clock();
  const auto answer_batch = [&](PreparedRequests batch, const Searcher& searcher) {
    SearchOptions options = batch.front()->settings->search();
    options.constrained = constrained;
    const FirstStage* first_stage = constrained ? first_stage_.get() : nullptr;
    for (auto next = batch.begin();
         const Found& found : search_batch(batch, first_stage, searcher, options)) {
      const PreparedRequest& request = **next++;
      if (found.result.out_of_memory) {
        outcomes[request.place] =
            InputError("out_of_memory", "the GPU has too little free memory even for this alone");
      } else {
        outcomes[request.place] = read(request, found, clock);
      }
    }
  };

  const int threads = workers == Workers::arena ? tbb::this_task_arena::max_concurrency() : 1;
  const Searcher& home = devices_->home();
  const Searcher& chosen = devices_->choose(
      prepared.size(), [&] { return estimate_time(prepared, home, threads, answer_batch); });
  const auto began = std::chrono::steady_clock::now();
  for_each_batch(prepared, chosen, threads, answer_batch);
  devices_->record(chosen, prepared.size(), std::chrono::steady_clock::now() - began);
  if (&chosen != &home) {
    // The CPU takes what the GPU had no room for.
    std::erase_if(prepared, [&](const PreparedRequest* request) {
      return outcomes[request->place].index() == 0;
    });
    for_each_batch(prepared, home, threads, answer_batch);
  }
  return outcomes;
}

std::vector<Outcome> Engine::parse(std::span<const Request> requests, Workers workers) const {
  // A text without a token means nothing, for certain.
  return answer(requests, /*constrained=*/true, workers, Parse{{.confidence = 1}},
                std::bind_front(&Readout::parse, readout_.get()));
}

std::vector<std::variant<RawReading, InputError>> Engine::raw_readings(
    std::span<const Request> requests) const {
  const auto read = [&](const PreparedRequest& request, const Found& found, const Now& clock) {
    return readout_->read(found.result.walks.front(), request, found, clock);
  };
  return answer(requests, /*constrained=*/true, Workers::caller, RawReading{{.confidence = 1}},
                read);
}

std::vector<FirstChoiceOutcome> Engine::first_choices(std::span<const Request> requests,
                                                      Workers workers) const {
  return answer(requests, /*constrained=*/false, workers, FirstChoice{}, read_first_choice);
}

}  // namespace espalier
