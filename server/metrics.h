#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <chrono>
#include <string>

namespace espalier::server {

/// What the server counts, for Prometheus. Threads may share it.
class Metrics {
 public:
  Metrics();

  /// `route` is one of a few, since each is kept for good.
  void count_response(const std::string& route, int status);
  void time_request(const std::string& route, std::chrono::duration<double> time);
  void count_batch(std::size_t utterances);
  void count_abandoned() { abandoned_.Increment(); }
  void count_connections(std::size_t open) { connections_.Set(static_cast<double>(open)); }
  void count_reload(bool succeeded);

  /// In Prometheus's text format, with `waiting` utterances in the queue.
  std::string print(std::size_t waiting);

 private:
  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& responses_;
  prometheus::Family<prometheus::Histogram>& times_;
  prometheus::Histogram& batches_;
  prometheus::Gauge& waiting_;
  prometheus::Counter& abandoned_;
  prometheus::Gauge& connections_;
  prometheus::Family<prometheus::Counter>& reloads_;
};

}  // namespace espalier::server
