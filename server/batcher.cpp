#include "server/batcher.h"

namespace espalier::server {

Batcher::Batcher(Work work, const Sizes& sizes) : work_(std::move(work)), sizes_(sizes) {
  for (int started = 0; started < sizes.threads; ++started) {
    workers_.emplace_back([this](const std::stop_token& stop) {
      for (std::list<Entry> batch = take(stop); !batch.empty(); batch = take(stop)) {
        answer(std::move(batch));
      }
    });
  }
}

std::optional<std::vector<Outcome>> Batcher::ask(std::span<const Question> questions) {
  std::list<Entry> entries;
  std::vector<std::future<Outcome>> futures;
  for (const Question& question : questions) {
    futures.push_back(entries.emplace_back(&question).outcome.get_future());
  }
  {
    const std::scoped_lock lock(mutex_);
    if (queue_.size() + entries.size() > sizes_.queue) {
      return std::nullopt;
    }
    queue_.splice(queue_.end(), entries);
  }
  arrived_.notify_all();

  // The workers read `questions`, so nothing is thrown until they have done with all of them.
  std::ranges::for_each(futures, &std::future<Outcome>::wait);
  std::vector<Outcome> outcomes;
  std::ranges::transform(futures, std::back_inserter(outcomes), &std::future<Outcome>::get);
  return outcomes;
}

std::size_t Batcher::waiting() const {
  const std::scoped_lock lock(mutex_);
  return queue_.size();
}

std::list<Batcher::Entry> Batcher::take(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  arrived_.wait(lock, stop, [&] { return !queue_.empty(); });
  std::list<Entry> batch;
  for (auto next = queue_.begin(); next != queue_.end() && batch.size() < sizes_.batch;) {
    const auto entry = next++;
    if (batch.empty() || entry->question->options == batch.front().question->options) {
      batch.splice(batch.end(), queue_, entry);
    }
  }
  return batch;
}

void Batcher::answer(std::list<Entry> batch) const {
  std::vector<Outcome> outcomes;
  try {
    std::vector<std::string> texts;
    for (const Entry& entry : batch) {
      texts.push_back(entry.question->text);
    }
    outcomes = work_(batch.front().question->options, texts);
  } catch (...) {
    for (Entry& entry : batch) {
      entry.outcome.set_exception(std::current_exception());
    }
    return;
  }
  for (auto outcome = outcomes.begin(); Entry& entry : batch) {
    entry.outcome.set_value(std::move(*outcome++));
  }
}

}  // namespace espalier::server
