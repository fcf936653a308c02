#pragma once

#include <memory>
#include <string>

#include "server/batcher.h"

namespace espalier::server {

/// A Parser behind HTTP.
class Server {
 public:
  Server(const Parser& parser, const Batcher::Sizes& sizes);
  ~Server();

  /// Begins to take connections, on any free port if `port` is 0, and returns its URL.
  /// Throws Error.
  std::string listen(const std::string& host, int port);

  /// Answers requests until it has been drained. Throws Error if it can no longer listen.
  void run();

  /// From another thread: takes no more connections, and lets `run` return once every request that
  /// has arrived is answered.
  void drain();

 private:
  class Routes;

  std::unique_ptr<Routes> routes_;
};

}  // namespace espalier::server
