#pragma once

#include "engine/engine.h"
#include "grammar/validator.h"
#include "server/batcher.h"
#include "server/http.h"
#include "server/metrics.h"

namespace espalier::server {

/// What one model answers on the routes under /v1. Threads may share it.
class Service {
 public:
  /// `queue` is the size of the queue of `batcher`.
  Service(const Engine& engine, Batcher& batcher, std::size_t queue, Metrics& metrics);

  /// Reads the body, and leaves the rest to the batcher.
  void parse(HttpRequest request, const Respond& respond) const;
  HttpResponse validate(std::string body) const;
  /// All of it, under the names that its fields have in ontology.h.
  HttpResponse ontology() const;

 private:
  int beam_;
  Validator validator_;
  std::shared_ptr<const Work> work_;
  Batcher& batcher_;
  /// An array longer than the queue would be refused for ever.
  std::size_t most_records_;
};

}  // namespace espalier::server
