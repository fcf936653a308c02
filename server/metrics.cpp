#include "server/metrics.h"

#include <prometheus/text_serializer.h>

namespace espalier::server {
namespace {

using Bounds = prometheus::Histogram::BucketBoundaries;

const Bounds seconds = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                        0.1,    0.25,  0.5,    1,     2.5,  10};
const Bounds batch_sizes = {1, 2, 4, 8, 16, 32, 64, 128, 256, 1024};

auto& family(auto builder, prometheus::Registry& registry, const char* name, const char* help) {
  return builder.Name(name).Help(help).Register(registry);
}

}  // namespace

Metrics::Metrics()
    : responses_(family(prometheus::BuildCounter(), registry_, "espalier_requests_total",
                        "Requests answered, by route and status.")),
      times_(family(prometheus::BuildHistogram(), registry_, "espalier_request_seconds",
                    "From a POST's last byte to its answer, by route.")),
      batches_(family(prometheus::BuildHistogram(), registry_, "espalier_batch_utterances",
                      "Utterances parsed together.")
                   .Add({}, batch_sizes)),
      waiting_(family(prometheus::BuildGauge(), registry_, "espalier_queue_utterances",
                      "Utterances that wait to be parsed.")
                   .Add({})),
      abandoned_(family(prometheus::BuildCounter(), registry_, "espalier_abandoned_total",
                        "Requests whose client left before their answer was ready.")
                     .Add({})),
      connections_(family(prometheus::BuildGauge(), registry_, "espalier_connections",
                          "Connections that are open.")
                       .Add({})),
      reloads_(family(prometheus::BuildCounter(), registry_, "espalier_reloads_total",
                      "Times that the model was loaded again, by result.")) {}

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
