#include "server/metrics.h"

#include <prometheus/text_serializer.h>

namespace espalier::server {
namespace {

using Bounds = prometheus::Histogram::BucketBoundaries;

const Bounds seconds = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                        0.1,    0.25,  0.5,    1,     2.5,  10};
const Bounds batch_sizes = {1, 2, 4, 8, 16, 32, 64, 128, 256, 1024};

}  // namespace

Metrics::Metrics()
    : responses_(prometheus::BuildCounter()
                     .Name("espalier_requests_total")
                     .Help("Requests answered, by route and status.")
                     .Register(registry_)),
      times_(prometheus::BuildHistogram()
                 .Name("espalier_request_seconds")
                 .Help("From a POST's last byte to its answer, by route.")
                 .Register(registry_)),
      batches_(prometheus::BuildHistogram()
                   .Name("espalier_batch_utterances")
                   .Help("Utterances parsed together.")
                   .Register(registry_)
                   .Add({}, batch_sizes)),
      waiting_(prometheus::BuildGauge()
                   .Name("espalier_queue_utterances")
                   .Help("Utterances that wait to be parsed.")
                   .Register(registry_)
                   .Add({})),
      abandoned_(prometheus::BuildCounter()
                     .Name("espalier_abandoned_total")
                     .Help("Requests whose client left before their answer was ready.")
                     .Register(registry_)
                     .Add({})),
      connections_(prometheus::BuildGauge()
                       .Name("espalier_connections")
                       .Help("Connections that are open.")
                       .Register(registry_)
                       .Add({})),
      reloads_(prometheus::BuildCounter()
                   .Name("espalier_reloads_total")
                   .Help("Times that the model was loaded again, by result.")
                   .Register(registry_)) {}

void Metrics::count_response(const std::string& route, int status) {
  responses_.Add({{"route", route}, {"status", std::to_string(status)}}).Increment();
}

void Metrics::time_request(const std::string& route, std::chrono::duration<double> time) {
  times_.Add({{"route", route}}, seconds).Observe(time.count());
}

void Metrics::count_batch(std::size_t utterances) {
  batches_.Observe(static_cast<double>(utterances));
}

void Metrics::count_reload(bool succeeded) {
  reloads_.Add({{"result", succeeded ? "success" : "failure"}}).Increment();
}

std::string Metrics::print(std::size_t waiting) {
  waiting_.Set(static_cast<double>(waiting));
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

}  // namespace espalier::server
