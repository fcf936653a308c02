#include "server/batcher.h"

namespace espalier::server {

Batcher::Batcher(const Sizes& sizes) : sizes_(sizes) {
  for (int started = 0; started < sizes.threads + 1; ++started) {
    workers_.emplace_back([this](const std::stop_token& stop) { work_until(stop); });
  }
}

bool Batcher::submit(Job job) {
  const std::size_t count = job.tasks.size();
  auto progress = std::make_shared<Progress>(std::move(job));
  std::unique_lock lock(mutex_);
  if (waiting_ + count > sizes_.queue) {
    drop_ended_jobs();
  }
  if (waiting_ + count > sizes_.queue) {
    return false;
  }
  queue_.push_back(std::move(progress));
  waiting_ += count;
  if (has_free_thread()) {
    lock.unlock();
    arrived_.notify_one();
  }
  return true;
}

std::size_t Batcher::waiting() {
  const std::scoped_lock lock(mutex_);
  drop_ended_jobs();
  return waiting_;
}

void Batcher::drop_ended_jobs() {
  queue_.remove_if([&](const std::shared_ptr<Progress>& progress) {
    const bool ended = progress->failed || progress->job.abandoned.stop_requested();
    waiting_ -= ended ? progress->job.tasks.size() : 0;
    return ended;
  });
}

Batcher::Queue::iterator Batcher::next_turn() {
  drop_ended_jobs();
  if (!has_free_thread()) {
    return queue_.end();
  }
  return std::ranges::find_if(queue_, [&](const std::shared_ptr<Progress>& progress) {
    return busy_ < sizes_.threads || !is_slow(progress->job.tasks.front().cost);
  });
}

/// Takes the job's tasks until one of them does not fit.
void Batcher::take_from(const std::shared_ptr<Progress>& progress, Batch& batch) const {
  std::list<Task>& waiting = progress->job.tasks;
  while (!waiting.empty() && (batch.jobs.empty() || !is_slow(batch.cost + waiting.front().cost))) {
    batch.jobs.push_back(progress);
    batch.cost += waiting.front().cost;
    batch.tasks.splice(batch.tasks.end(), waiting, waiting.begin());
  }
}

Batcher::Batch Batcher::take_batch(Queue::iterator first) {
  const Work* const work = (*first)->job.work.get();
  Batch batch;
  Queue served;
  for (auto next = first; next != queue_.end() && batch.cost < sizes_.batch_cost;) {
    const auto turn = next++;
    const std::size_t before = batch.jobs.size();
    if ((*turn)->job.work.get() == work) {
      take_from(*turn, batch);
    }
    if (batch.jobs.size() > before) {
      served.splice(served.end(), queue_, turn);
    }
  }
  served.remove_if([](const auto& progress) { return progress->job.tasks.empty(); });
  queue_.splice(queue_.end(), served);
  waiting_ -= batch.jobs.size();
  return batch;
}

void Batcher::work_until(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  Queue::iterator first;
  while (arrived_.wait(lock, stop, [&] { return (first = next_turn()) != queue_.end(); })) {
    Batch batch = take_batch(first);
    const int slowly = is_slow(batch.cost) ? 1 : 0;
    ++busy_;
    busy_slowly_ += slowly;
    if (!queue_.empty() && has_free_thread()) {
      arrived_.notify_one();
    }
    lock.unlock();
    answer(std::move(batch));
    lock.lock();
    --busy_;
    busy_slowly_ -= slowly;
  }
}

void Batcher::answer(Batch batch) {
  try {
    std::vector<Request> requests;
    for (Task& task : batch.tasks) {
      requests.push_back(std::move(task.request));
    }
    const std::vector<Outcome> outcomes = (*batch.jobs.front()->job.work)(requests);
    for (std::size_t index = 0; Task& task : batch.tasks) {
      task.request = std::move(requests[index]);
      batch.jobs[index]->job.answer(task, outcomes[index]);
      ++index;
    }
  } catch (...) {
    for (const std::shared_ptr<Progress>& progress : batch.jobs) {
      if (!progress->failed.exchange(true)) {
        progress->job.finish(std::current_exception());
      }
    }
    return;
  }
  for (const std::shared_ptr<Progress>& progress : batch.jobs) {
    if (--progress->unanswered == 0) {
      progress->job.finish(nullptr);
    }
  }
}

}  // namespace espalier::server
