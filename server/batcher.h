#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "espalier/parser.h"

namespace espalier::server {

/// One record of a body.
struct Task {
  Request request;
  /// An estimate of the time that it takes, in the unit of `Batcher::Sizes::batch_cost`.
  double cost = 1;
  /// Where in its body it stands.
  std::size_t place = 0;
};

using Work = std::function<std::vector<Outcome>(std::span<const Request>)>;

/// The tasks of one body, and what to do with their outcomes.
struct Job {
  /// Only jobs that have the same one share a batch.
  std::shared_ptr<const Work> work;
  /// At least one.
  std::list<Task> tasks;
  /// Called for each task, on any thread, perhaps for several at once.
  std::function<void(const Task&, const Outcome&)> answer;
  /// Called once, after the last answer or with what `work` or `answer` threw. It must not throw.
  std::function<void(std::exception_ptr)> finish;
  /// After a stop, no more tasks are parsed, and `finish` may never be called.
  std::stop_token abandoned = {};
};

/// Parses the tasks of many jobs on a few threads. Jobs take turns: a batch begins with the
/// job that has waited longest, which then goes to the back. It never waits for a batch to fill.
///
/// A task that costs more than a whole batch is slow. While every thread is busy with such a
/// one, a spare thread parses the others.
class Batcher {
 public:
  struct Sizes {
    int threads = 1;
    /// The most tasks that may wait.
    std::size_t queue = 1;
    /// The most that a batch of several tasks may cost.
    double batch_cost = 1;
  };

  explicit Batcher(const Sizes& sizes);

  /// Returns false, and takes nothing, if the queue has no room for all of the job's tasks.
  bool submit(Job job);

  std::size_t waiting();

 private:
  struct Progress {
    explicit Progress(Job taken) : job(std::move(taken)), unanswered(job.tasks.size()) {}

    /// Its `tasks` are those that still wait.
    Job job;
    std::atomic<std::size_t> unanswered;
    std::atomic<bool> failed = false;
  };
  using Queue = std::list<std::shared_ptr<Progress>>;

  struct Batch {
    std::list<Task> tasks = {};
    /// That of each task.
    std::vector<std::shared_ptr<Progress>> jobs = {};
    double cost = 0;
  };

  bool is_slow(double cost) const { return cost > sizes_.batch_cost; }

  // These need the lock.
  void drop_ended_jobs();
  bool has_free_thread() const { return busy_ < sizes_.threads || busy_ == busy_slowly_; }
  /// The job that a free thread should begin a batch with, or the end of the queue.
  Queue::iterator next_turn();
  Batch take_batch(Queue::iterator first);
  void take_from(const std::shared_ptr<Progress>& progress, Batch& batch) const;

  void work_until(const std::stop_token& stop);
  static void answer(Batch batch);

  Sizes sizes_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  Queue queue_;
  std::size_t waiting_ = 0;
  int busy_ = 0;
  int busy_slowly_ = 0;
  /// Last, so that they end first.
  std::vector<std::jthread> workers_;
};

}  // namespace espalier::server
