#include "server/server.h"

#include <malloc.h>
#include <spdlog/spdlog.h>
#include <csignal>

#include "server/listener.h"
#include "server/routes.h"

namespace espalier::server {
namespace {

/// Holds back the signals that the server acts on, in this thread and in those that it starts.
sigset_t block_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

/// Left to itself, glibc raises both limits after each large block, for each thread's arena.
void bound_free_memory() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

/// Acts on `signals`. In between, it hands back the memory that large requests have left free.
void watch(const std::stop_token& done, const sigset_t& signals, Listener& listener,
           Routes& routes) {
  constexpr timespec patience{.tv_nsec = 100'000'000};
  constexpr int waits_between_trims = 10;
  bool draining = false;
  for (std::size_t waits = 1; !done.stop_requested(); ++waits) {
    const int signal = sigtimedwait(&signals, nullptr, &patience);
    if (signal == SIGHUP) {
      routes.reload();
    } else if (signal > 0 && std::exchange(draining, true)) {
      std::_Exit(128 + signal);
    } else if (signal > 0) {
      listener.drain();
      spdlog::info("stopping once the requests under way are answered");
    } else if (waits % waits_between_trims == 0) {
      malloc_trim(0);
    }
  }
}

}  // namespace

void serve(const ServerOptions& options, const std::function<Engine()>& load,
           const std::function<void(const std::string&)>& announce) try {
  const sigset_t signals = block_signals();
  bound_free_memory();
  Listener listener(options.host, options.port);
  Routes routes(load, options.sizes);
  const std::jthread watcher(watch, std::cref(signals), std::ref(listener), std::ref(routes));
  announce(listener.url());
  listener.run(routes, options.timeouts);
} catch (const std::system_error& error) {
  throw Error(
      fmt::format("cannot start the server's threads: {}; try fewer --threads, or a higher "
                  "ulimit",
                  error.code().message()));
}

}  // namespace espalier::server
