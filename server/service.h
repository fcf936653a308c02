#pragma once

#include "grammar/validator.h"
#include "io/json.h"
#include "server/batcher.h"
#include "server/metrics.h"

namespace espalier::server {

struct Answer {
  int status;
  std::string json;
};

/// The answer to a request that is refused whole. `code` is stable.
Answer refusal(int status, const std::string& code, const std::string& cause);

/// What the routes mean, apart from how HTTP carries them. Threads may share it.
class Service {
 public:
  Service(const Parser& parser, const Batcher::Sizes& sizes, Metrics& metrics);

  Answer parse(std::string body);
  Answer validate(std::string body) const;
  Answer ontology() const;

  std::size_t waiting() const { return batcher_.waiting(); }

 private:
  std::vector<Outcome> parse_batch(const RequestOptions& options,
                                   std::span<const std::string> texts) const;

  Parser parser_;
  Validator validator_;
  Metrics& metrics_;
  /// An array longer than the queue would be refused for ever.
  std::size_t most_records_;
  Batcher batcher_;
};

}  // namespace espalier::server
