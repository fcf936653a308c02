#pragma once

#include <functional>
#include <string>

#include "engine/engine.h"
#include "server/batcher.h"
#include "server/timeouts.h"

namespace espalier::server {

struct ServerOptions {
  std::string host = "127.0.0.1";
  /// 0 takes any that is free.
  int port = 8080;
  Batcher::Sizes sizes = {};
  Timeouts timeouts = {};
};

/// Serves the model that `load` gives, until SIGINT or SIGTERM. SIGHUP calls `load` again. Once all
/// is ready, `announce` is given the URL. Call it before the process has other threads.
/// Throws Error if it cannot start, and whatever the first `load` throws.
void serve(const ServerOptions& options, const std::function<Engine()>& load,
           const std::function<void(const std::string&)>& announce);

}  // namespace espalier::server
