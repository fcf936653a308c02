#pragma once

#include <memory>
#include <string>

#include "server/http.h"
#include "server/timeouts.h"

namespace espalier::server {

/// Takes connections, and serves them all on the thread that calls `run`.
class Listener {
 public:
  /// Listens on any free port if `port` is 0. Throws Error.
  Listener(const std::string& host, int port);
  /// No thread may still be about to respond.
  ~Listener();

  const std::string& url() const { return url_; }

  /// Returns once it has been drained.
  void run(Handler& handler, const Timeouts& timeouts);

  /// From any thread: takes no more connections, and lets `run` return once every request that has
  /// arrived is answered.
  void drain();

 private:
  class Loop;

  std::unique_ptr<Loop> loop_;
  std::string url_;
};

}  // namespace espalier::server
