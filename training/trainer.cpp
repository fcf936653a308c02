#include "training/trainer.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <future>

#include "io/file.h"
#include "model/settings.h"
#include "records/record_json.h"
#include "training/checkpoint.h"
#include "training/fingerprint.h"
#include "training/learner.h"
#include "training/selection.h"
#include "training/start.h"

namespace espalier {
namespace {

using Clock = std::chrono::steady_clock;

/// Dev is scored this many times, evenly over the budget.
constexpr int review_count = 10;
/// Rows that were held out are learnt in the epochs that begin after this share of the budget.
constexpr double held_out_until = 0.65;

/// Small data gets small batches, so that an epoch still has many steps.
std::size_t batch_size_for(const Options& options, std::size_t examples) {
  return std::min<std::size_t>(options.integer("batch", 1, 4096),
                               std::max<std::size_t>(examples / 40, 8));
}

class Run {
 public:
  Run(Start start, DevSet dev, const TrainingOptions& options, TrainingObserver& observer,
      Clock::time_point began)
      : info_(std::move(start.info)),
        data_(std::move(start.data)),
        held_out_(std::move(start.held_out)),
        dev_(std::move(dev)),
        options_(options),
        observer_(observer),
        learner_(info_, Registry(options.plugins), options.seed, options.accelerator),
        batch_size_(batch_size_for(info_.options, data_.size())),
        epochs_(options.epochs.value_or(std::max<int>(
            10, info_.options.integer("min_steps", 1, 1 << 20) * batch_size_ / data_.size()))),
        compose_(start.compose),
        warmup_(info_.options.number("warmup", 0, 0.9)),
        averaged_share_(info_.options.number("average", 0, 1)),
        peak_(start.earlier ? info_.options.number("init_rate", 0, 1) : 1),
        boundary_peak_(start.earlier && start.earlier->info.has_boundary_tagger() ? peak_ : 1),
        half_(info_.options.choice("storage", "f16|f32") == "f16"),
        checkpoint_path_(checkpoint_of(options.out)),
        origin_(std::move(start.origin)),
        began_(began) {
    const Options defaults = with_defaults({}, Registry(options.plugins).find(info_.plugin));
    fingerprint_ = run_fingerprint(
        info_, defaults,
        {data_.fingerprint(), compose_, options.seed, epochs_, options.minutes.value_or(0)});
    learner_.study(data_);
    if (start.earlier) {
      learner_.inherit(start.earlier->info, start.earlier->weights, Registry(options.plugins));
    } else if (info_.pretrained) {
      learner_.load_pretrained(options.pretrained, *info_.pretrained);
    }
    if (!dev_.empty()) {
      info_.stop_penalty = 0;
    }
  }

  void resume_if_asked() {
    if (!std::filesystem::exists(checkpoint_path_)) {
      if (options_.resume) {
        observer_.on_message("there is no " + checkpoint_path_.string() +
                             ", so this run starts afresh");
      }
      return;
    }
    if (!options_.resume) {
      observer_.on_message(checkpoint_path_.string() +
                           " will be replaced; to go on from it, stop now and add --resume");
      return;
    }
    Checkpoint checkpoint = Checkpoint::load(checkpoint_path_);
    if (checkpoint.fingerprint != fingerprint_) {
      throw Error(
          checkpoint_path_.string() +
          " is of a run with other data or options; repeat that run's command, with --resume");
    }
    learner_.resume(checkpoint.weights, checkpoint.moments);
    at_ = checkpoint.position;
    best_ = std::move(checkpoint.best);
    began_ = Clock::now() - std::chrono::duration_cast<Clock::duration>(
                                std::chrono::duration<double>(at_.seconds));
    observer_.on_message(fmt::format("resuming after step {}", at_.step));
  }

  /// Returns whether the budget was spent.
  bool train() {
    std::future<Epoch> next;
    for (; at_.reviews < review_count; ++at_.epoch, at_.batch = 0) {
      if (holds_rows_out() && at_.batch == 0 && is_late()) {
        release_held_out_rows();
      }
      const Epoch epoch = next.valid() ? next.get() : make_epoch(epoch_data(), at_.epoch);
      // Beside a GPU, making an epoch takes about as long as learning it, and cores are idle.
      if (options_.accelerator != nullptr && !holds_rows_out()) {
        next =
            std::async(std::launch::async, &Run::make_epoch, this, std::ref(data_), at_.epoch + 1);
      }
      while (at_.batch < std::ssize(epoch.batches) && at_.reviews < review_count) {
        step(epoch);
        if (observer_.wants_to_stop()) {
          save_checkpoint();
          observer_.on_message(
              fmt::format("stopped after step {}; the same command with --resume goes on from {}",
                          at_.step, checkpoint_path_.string()));
          return false;
        }
      }
    }
    return true;
  }

  void write_model() {
    if (!dev_.empty()) {
      const Tally accuracy = dev_.tune_stop_penalty(info_, best_);
      observer_.on_message(fmt::format(
          "{} {:.2f}% of dev right (± {:.1f}) at beam {}, with a STOP penalty of {}",
          at_.has_all_rows ? "before it learnt the held-out rows, the model got"
                           : "the model kept gets",
          accuracy.percent(), accuracy.margin(), ParserOptions{}.beam, info_.stop_penalty));
      const auto [before, after] = dev_.calibrate(info_, best_);
      observer_.on_message(fmt::format(
          "calibrating takes its confidence's error on dev from {:.3f} to {:.3f}", before, after));
    }
    info_.with(held_out_ ? learner_.averaged_weights(half_) : std::move(best_)).save(options_.out);
    std::filesystem::remove(checkpoint_path_);
    observer_.on_message(fmt::format("wrote {} after {} steps and {:.0f} s", options_.out.string(),
                                     at_.step, seconds()));
  }

 private:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - began_).count(); }

  bool holds_rows_out() const { return held_out_ && !at_.has_all_rows; }
  TrainingData& epoch_data() { return held_out_ && holds_rows_out() ? held_out_->rest : data_; }

  Epoch make_epoch(TrainingData& data, std::int64_t number) const {
    return data.make_epoch(epoch_seed(options_.seed, number), compose_, batch_size_);
  }

  /// Whether the epoch that begins now is among the last. The very last always is.
  bool is_late() const {
    const double each_epoch = spent(0) / static_cast<double>(std::max<std::int64_t>(at_.epoch, 1));
    return spent(0) >= std::min(held_out_until, 1 - (1.5 * each_epoch));
  }

  /// Keeps the last weights that have not seen them, to calibrate by.
  void release_held_out_rows() {
    at_.has_all_rows = true;
    best_ = learner_.averaged_weights(half_);
    observer_.on_message("training on the held-out rows too, from here on");
  }

  /// The share of the budget that is spent when `within_epoch` of this epoch is.
  double spent(double within_epoch) const {
    const double share = options_.minutes
                             ? seconds() / (60 * *options_.minutes)
                             : (static_cast<double>(at_.epoch) + within_epoch) / epochs_;
    return std::min(share, 1.0);
  }

  void step(const Epoch& epoch) {
    const auto count = static_cast<double>(epoch.batches.size());
    const double midway = spent((static_cast<double>(at_.batch) + 0.5) / count);
    // The rates stop falling once the weights are being averaged, so that these still differ.
    const double left = std::max(1 - midway, averaged_share_);
    const double rate = midway < warmup_ ? midway / warmup_ : std::min(left / (1 - warmup_), 1.0);
    const double loss =
        learner_.learn(epoch.batches[at_.batch++], data_.grammar(), ++at_.step, peak_ * rate);
    const int joins = std::clamp(static_cast<int>(batch_size_), 16, 256);
    learner_.learn_boundaries(
        epoch_data().boundary_examples(epoch, (options_.seed << 32) + at_.step, joins), at_.step,
        boundary_peak_ * rate);
    if (midway > 1 - averaged_share_) {
      learner_.add_to_average();
    }

    recent_steps_ = std::min(recent_steps_ + 1, 20);
    progress_ = {spent(static_cast<double>(at_.batch) / count), at_.epoch + 1,
                 std::lerp(progress_.loss, loss, 1.0 / recent_steps_)};
    if (const int due = static_cast<int>(progress_.spent * review_count); due > at_.reviews) {
      at_.reviews = due;
      review();
    }
    if (seconds() - at_.seconds >= options_.checkpoint_seconds) {
      save_checkpoint();
    }
    observer_.on_step(progress_);
  }

  void save_checkpoint() {
    at_.seconds = seconds();
    Checkpoint{fingerprint_, at_, learner_.weights(false), learner_.moments(), best_, origin_}.save(
        checkpoint_path_);
  }

  /// Scores the weights as they would be stored, and keeps them unless earlier ones did better.
  void review() {
    const bool scored = !dev_.empty() && !at_.has_all_rows;
    StoredTensors weights = learner_.averaged_weights(half_);
    const double accuracy = scored ? dev_.accuracy(info_, weights) : 0;
    if (holds_rows_out() || (!held_out_ && accuracy >= at_.best_accuracy)) {
      at_.best_accuracy = accuracy;
      best_ = std::move(weights);
    }
    observer_.on_message(fmt::format("{:3}% done, epoch {}, step {}, {:.0f} s: loss {:.3f}{}",
                                     100 * at_.reviews / review_count, progress_.epoch, at_.step,
                                     seconds(), progress_.loss,
                                     scored ? fmt::format(", dev {:.2f}%", accuracy) : ""));
  }

  ModelInfo info_;
  TrainingData data_;
  std::optional<HeldOut> held_out_;
  DevSet dev_;
  const TrainingOptions& options_;
  TrainingObserver& observer_;
  Learner learner_;
  std::size_t batch_size_;
  int epochs_;
  double compose_;
  double warmup_;
  double averaged_share_;
  /// The share of the rates that is reached.
  double peak_;
  double boundary_peak_;
  bool half_;
  std::filesystem::path checkpoint_path_;
  std::string fingerprint_;
  Origin origin_;
  Clock::time_point began_;
  Position at_;
  Progress progress_;
  int recent_steps_ = 0;
  StoredTensors best_;
};

}  // namespace

void train(const std::vector<Record>& rows, std::vector<Record> dev, TrainingOptions options,
           TrainingObserver& observer) {
  const Clock::time_point began = Clock::now();
  for (const std::filesystem::path& path : {options.out, checkpoint_of(options.out)}) {
    const OutputFile is_writable(path);
  }
  set_tensor_threads(options.threads);

  const Registry registry = registry_for(options);
  const bool resumes = options.resume && std::filesystem::exists(checkpoint_of(options.out));
  Start start = make_start(rows, options, registry,
                           resumes ? Checkpoint::load(checkpoint_of(options.out)).origin : Origin(),
                           dev.empty() && options.epochs != 1);
  const ModelInfo& info = start.info;
  check_dev(dev, info.ontology, start.problems);
  report(start, observer);
  observer.on_message(fmt::format("training {} on {} rows, with {} words and {} implied values",
                                  info.plugin, start.data.size(), info.words.size(),
                                  info.values.size()));

  if (start.held_out) {
    dev = start.held_out->rows;
    observer.on_message(fmt::format(
        "there is no --dev, so {} rows serve as one until late in training", dev.size()));
  }
  DevSet dev_set(std::move(dev), info.options, options.plugins, options.accelerator);
  Run run(std::move(start), std::move(dev_set), options, observer, began);
  run.resume_if_asked();
  if (run.train()) {
    run.write_model();
  }
}

}  // namespace espalier
