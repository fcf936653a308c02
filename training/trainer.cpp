#include "training/trainer.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <future>

#include "engine/devices.h"
#include "io/file.h"
#include "io/json.h"
#include "training/checkpoint.h"
#include "training/finishing.h"
#include "training/learner.h"
#include "training/plan.h"
#include "training/selection.h"
#include "training/thread_sharing.h"

namespace espalier {
namespace {

using Clock = std::chrono::steady_clock;

/// Dev is scored this many times, evenly over the budget.
constexpr int review_count = 10;
/// Rows that were held out are learnt in the epochs that begin after this share of the budget.
constexpr double held_out_until = 0.65;

/// Small data gets small batches, so that an epoch still has many steps.
std::size_t batch_size_for(const TrainingPlan& plan) {
  return std::min<std::size_t>(plan.config.batch, std::max<std::size_t>(plan.data.size() / 40, 8));
}

/// Tells a run from any other, so that only the same one resumes a checkpoint.
std::string fingerprint_of(const TrainingPlan& plan, const TrainingOptions& options, int epochs) {
  const Json identity = {plan.info.with({}).metadata,
                         plan.data.fingerprint(),
                         plan.held_out.has_value(),
                         options.seed,
                         epochs,
                         options.minutes.value_or(0)};
  return digest(identity.dump());
}

/// Whether the drafter of `earlier` chooses among just what that of `next` does.
bool has_same_drafts(const ModelInfo& earlier, const ModelInfo& next) {
  return earlier.has_drafts() && earlier.values == next.values &&
         Inventory(earlier.ontology, {}).item_keys() == Inventory(next.ontology, {}).item_keys();
}

class Trainer {
 public:
  Trainer(TrainingPlan plan, DevSet dev, const TrainingOptions& options, const Registry& registry,
          TrainingObserver& observer)
      : batch_size_(batch_size_for(plan)),
        epochs_(options.epochs.value_or(
            std::max<int>(10, plan.config.min_steps * batch_size_ / plan.data.size()))),
        fingerprint_(fingerprint_of(plan, options, epochs_)),
        config_(std::move(plan.config)),
        info_(std::move(plan.info)),
        data_(std::move(plan.data)),
        held_out_(std::move(plan.held_out)),
        dev_(std::move(dev)),
        options_(options),
        observer_(observer),
        learner_(info_, config_, registry, options.seed, options.accelerator),
        peak_(plan.earlier ? config_.init_rate : 1),
        boundary_peak_(plan.earlier && plan.earlier->info.has_boundary_tagger() &&
                               (!info_.has_drafts() || has_same_drafts(plan.earlier->info, info_))
                           ? peak_
                           : 1),
        checkpoint_path_(checkpoint_of(options.out)) {
    learner_.show_labels(data_);
    if (plan.earlier) {
      learner_.inherit(plan.earlier->info, plan.earlier->weights, registry,
                       has_same_drafts(plan.earlier->info, info_));
    } else if (info_.pretrained) {
      learner_.load_pretrained(options.pretrained, *info_.pretrained);
    }
    if (plan.earlier && !plan.earlier->is_base()) {
      fine_tuned_ = plan.earlier->info.ontology;
    }
    if (tunes_stop_penalty()) {
      info_.stop_penalty = 0;
    }
  }

  void resume(const Checkpoint& checkpoint) try {
    if (checkpoint.fingerprint.value_or(fingerprint_) != fingerprint_) {
      throw ModelError("its rows, its options, its budget or its use of --dev differ");
    }
    learner_.resume(overwritten(learner_.weights(false), checkpoint.weights),
                    overwritten(learner_.moments(), checkpoint.moments));
    at_ = checkpoint.position;
    if (!checkpoint.best.empty()) {
      best_ = overwritten(learner_.weights(config_.stores_half), checkpoint.best);
      // The dev set may be another one now.
      at_.best_accuracy = dev_.empty() ? 0 : dev_.accuracy(info_, best_);
    }
    observer_.on_message(fmt::format("resuming after step {}", at_.step));
  } catch (const ModelError& cause) {
    throw Error(fmt::format(
        "{} is of a run with other data or options ({}); repeat that run's command, with --resume",
        checkpoint_path_.string(), cause.what()));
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
        next = std::async(std::launch::async, &Trainer::make_epoch, this, std::ref(data_),
                          at_.epoch + 1);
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
    if (info_.has_drafts() && !held_out_) {
      // Dev has chosen `best_` by the search alone, and a drafter gains until the end.
      for (auto& [name, weight] : learner_.averaged_weights(config_.stores_half)) {
        if (name.starts_with(BoundaryLayout::prefix)) {
          best_.insert_or_assign(name, std::move(weight));
        }
      }
    }
    if (tunes_stop_penalty()) {
      const Tally accuracy = dev_.tune_stop_penalty(info_, best_);
      observer_.on_message(fmt::format(
          "{} {:.2f}% of dev right (± {:.1f}) at beam {}, with a STOP penalty of {}",
          at_.has_all_rows ? "before it learnt the held-out rows, the model got"
                           : "the model kept gets",
          accuracy.percent(), accuracy.margin(), ParserOptions{}.beam, info_.stop_penalty));
    }
    const StoredTensors weights =
        held_out_ ? learner_.averaged_weights(config_.stores_half) : best_;
    fit_confidence(info_, {best_, held_out_ ? held_out_->rest : data_}, {weights, epoch_data()},
                   dev_, held_out_ ? held_out_->templates : HeldOutTemplates(),
                   fine_tuned_ ? &*fine_tuned_ : nullptr, observer_);
    info_.with(weights).save(options_.out);
    report_invariance(dev_.engine(info_, weights), data_, observer_);
    std::filesystem::remove(checkpoint_path_);
    observer_.on_message(fmt::format("wrote {} after {} steps and {:.0f} s", options_.out.string(),
                                     at_.step, seconds()));
  }

 private:
  /// Since the first step, and without the time between a stop and the first step after it.
  double seconds() const { return began_ ? Seconds(Clock::now() - *began_).count() : at_.seconds; }

  bool holds_rows_out() const { return held_out_ && !at_.has_all_rows; }
  TrainingData& epoch_data() { return held_out_ && holds_rows_out() ? held_out_->rest : data_; }

  Epoch make_epoch(TrainingData& data, std::int64_t number) const {
    return data.make_epoch(epoch_seed(options_.seed, number), batch_size_);
  }

  /// Whether the epoch that begins now is among the last. The very last always is.
  bool is_late() const {
    const double each_epoch = spent(0) / static_cast<double>(std::max<std::int64_t>(at_.epoch, 1));
    return spent(0) >= std::min(held_out_until, 1 - (1.5 * each_epoch));
  }

  /// Rows that are held out of a few new ones cannot speak for all of an earlier model's domains.
  bool tunes_stop_penalty() const { return !dev_.empty() && !(fine_tuned_ && held_out_); }

  /// Keeps the last weights that have not seen them, to calibrate by.
  void release_held_out_rows() {
    at_.has_all_rows = true;
    best_ = learner_.averaged_weights(config_.stores_half);
    observer_.on_message("training on what was held out too, from here on");
  }

  /// The share of the budget that is spent when `within_epoch` of this epoch is.
  double spent(double within_epoch) const {
    const double share = options_.minutes
                             ? seconds() / (60 * *options_.minutes)
                             : (static_cast<double>(at_.epoch) + within_epoch) / epochs_;
    return std::min(share, 1.0);
  }

  void step(const Epoch& epoch) {
    if (!began_) {
      began_ = Clock::now() - std::chrono::duration_cast<Clock::duration>(Seconds(at_.seconds));
    }
    const auto count = static_cast<double>(epoch.batches.size());
    const double midway = spent((static_cast<double>(at_.batch) + 0.5) / count);
    // The rates stop falling once the weights are being averaged, so that these still differ.
    const double left = std::max(1 - midway, config_.average);
    const double rate = midway < config_.warmup ? midway / config_.warmup
                                                : std::min(left / (1 - config_.warmup), 1.0);
    const int joins = std::clamp(static_cast<int>(batch_size_), 16, 256);
    double loss = 0;
    sharing_.run([&] {
      const Batch& batch = epoch.batches[at_.batch++];
      ++at_.step;
      loss = peak_ > 0 ? learner_.learn(batch, data_.grammar(), at_.step, peak_ * rate) : 0;
      learner_.learn_boundaries(
          epoch_data().boundary_examples(epoch, (options_.seed << 32) + at_.step, joins),
          epoch_data().grammar(), at_.step, boundary_peak_ * rate);
      if (midway > 1 - config_.average) {
        learner_.add_to_average();
      }
    });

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
    Checkpoint{fingerprint_,
               at_,
               learner_.weights(false),
               learner_.moments(),
               best_,
               options_.uses_recipe,
               options_.began_in_format,
               options_.built_in_phrases}
        .save(checkpoint_path_);
  }

  /// Scores the weights as they would be stored, and keeps them unless earlier ones did better.
  void review() {
    const bool scored = !dev_.empty() && !at_.has_all_rows;
    StoredTensors weights = learner_.averaged_weights(config_.stores_half);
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

  std::size_t batch_size_;
  int epochs_;
  std::string fingerprint_;
  TrainingConfig config_;
  ModelInfo info_;
  TrainingData data_;
  std::optional<HeldOut> held_out_;
  /// The ontology of the model that is being fine-tuned, if one is.
  std::optional<Ontology> fine_tuned_;
  DevSet dev_;
  const TrainingOptions& options_;
  TrainingObserver& observer_;
  Learner learner_;
  ThreadSharing sharing_;
  /// The share of the rates that is reached.
  double peak_;
  double boundary_peak_;
  std::filesystem::path checkpoint_path_;

  std::optional<Clock::time_point> began_;
  Position at_;
  Progress progress_;
  int recent_steps_ = 0;
  StoredTensors best_;
};

std::string describe_held_out(const TrainingPlan& plan, const TrainingOptions& options) {
  if (plan.held_out) {
    return fmt::format(
        "there is no --dev, so these are held out until late in training: rows {}, templates {}",
        plan.held_out->rows.size(), plan.held_out->templates.count);
  }
  const char* cause = plan.config.held_out == 0 ? "held_out is 0"
                      : options.epochs == 1     ? "there is only one epoch"
                                                : "no row or template can be spared";
  return fmt::format("there is no --dev, and nothing is held out, since {}", cause);
}

/// The one to go on from, if any. `options` become those of a model that has a place for its
/// weights.
std::optional<Checkpoint> find_checkpoint(TrainingOptions& options, TrainingObserver& observer) {
  const std::filesystem::path path = checkpoint_of(options.out);
  if (!exists(path)) {
    if (options.resume) {
      observer.on_message("there is no " + path.string() + ", so this run starts afresh");
    }
    return std::nullopt;
  }
  if (!options.resume) {
    throw Error(path.string() +
                " is of a run that was stopped; add --resume to go on with it, or remove it to "
                "start afresh");
  }
  Checkpoint checkpoint = Checkpoint::load(path);
  if (!checkpoint.fingerprint) {
    observer.on_message(
        path.string() +
        " is of an earlier format, so nothing checks that this is the command that began it");
  }
  options.began_in_format = checkpoint.began_in_format;
  if (!checkpoint.built_in_phrases.empty()) {
    options.built_in_phrases = checkpoint.built_in_phrases;
  }
  if (options.began_in_format < 5) {
    options.uses_recipe = checkpoint.used_recipe;
    // It keeps the boundary tagger that it has. The steps that are left may be too few for another.
    const auto table =
        checkpoint.weights.find(std::string(BoundaryLayout::prefix) + "embedding.weight");
    options.settings.push_back(table == checkpoint.weights.end()
                                   ? "boundaries=false"
                                   : fmt::format("boundary_width={}", table->second.shape.at(1)));
    options.settings.emplace_back("drafts=false");
  }
  return checkpoint;
}

}  // namespace

void train(const std::vector<Record>& rows, std::vector<Record> dev, TrainingOptions options,
           TrainingObserver& observer) {
  for (const std::filesystem::path& path : {options.out, checkpoint_of(options.out)}) {
    const OutputFile is_writable(path);
  }
  const NameLock lock(checkpoint_of(options.out));
  if (!lock.is_held()) {
    throw Error("another run is training " + options.out.string() +
                "; give this one another --out");
  }
  std::optional<Checkpoint> checkpoint = find_checkpoint(options, observer);
  set_tensor_threads(options.threads);
  const Registry registry = registry_for(options);
  TrainingPlan plan = make_plan(rows, options, registry, dev.empty() && options.epochs != 1);
  const ModelInfo& info = plan.info;
  check_dev(dev, info.ontology, plan.problems);
  report(plan, observer);
  observer.on_message(fmt::format("training {} on {} rows, with {} words and {} implied values",
                                  info.plugin, plan.data.size(), info.words.size(),
                                  info.values.size()));
  if (dev.empty()) {
    observer.on_message(describe_held_out(plan, options));
    dev = plan.held_out ? plan.held_out->rows : dev;
  }

  DevSet dev_set(std::move(dev), plan.config, options.plugins, options.accelerator);
  Trainer trainer(std::move(plan), std::move(dev_set), options, registry, observer);
  if (checkpoint) {
    trainer.resume(*checkpoint);
    checkpoint.reset();
  }
  if (trainer.train()) {
    trainer.write_model();
  }
}

}  // namespace espalier
