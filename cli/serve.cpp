#include <spdlog/spdlog.h>
#include <csignal>

#include "cli/flags.h"
#include "engine/stream/pipeline.h"
#include "io/file.h"
#include "io/limits.h"
#include "server/server.h"

namespace espalier::cli {
namespace {

struct ServeFlags {
  std::string host = "127.0.0.1";
  int port = 8080;
  /// Room for the longest array beside other requests.
  int queue = 2 * Limits::body_records;
  ParserFlags parser;
};

void declare_serve(CLI::App& command, ServeFlags& flags) {
  command.add_option("--host", flags.host, "The address to listen on; 0.0.0.0 is every one")
      ->check([](const std::string& host) { return host.empty() ? "the address is empty" : ""; })
      ->capture_default_str();
  command.add_option("--port", flags.port, "0 takes any that is free")
      ->check(CLI::Range(0, 65535))
      ->capture_default_str();
  command.add_option("--queue", flags.queue, "Utterances that may wait; any more get status 429")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
  flags.parser.declare(command);
}

/// Holds back the signals that ask for an end, in this thread and in those that it starts.
sigset_t block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

/// The first of `signals` drains `server`, and the second ends the process.
void watch(const std::stop_token& done, const sigset_t& signals, server::Server& server) {
  constexpr timespec patience{.tv_nsec = 100'000'000};
  for (bool draining = false; !done.stop_requested();) {
    const int signal = sigtimedwait(&signals, nullptr, &patience);
    if (signal > 0 && std::exchange(draining, true)) {
      std::_Exit(128 + signal);
    }
    if (signal > 0) {
      server.drain();
      spdlog::info("stopping once the requests under way are answered");
    }
  }
}

void run_serve(const ServeFlags& flags, Invocation& invocation) {
  const sigset_t signals = block_stop_signals();
  const Parser parser(flags.parser.model, flags.parser.all_options(invocation));
  // Batches are smaller than `parse`'s, so that threads share one large request.
  server::Server server(parser, {.threads = flags.parser.threads,
                                 .queue = static_cast<std::size_t>(flags.queue),
                                 .batch = chunk_lines(flags.parser.options.device) / 4});
  OutputFile("-").write(server.listen(flags.host, flags.port) + '\n');
  log_device("parsing on " + Inference::of(parser).describe_device());
  spdlog::info("open that address to try it; Ctrl-C stops the server");
  const std::jthread watcher(watch, std::cref(signals), std::ref(server));
  server.run();
  log_device("parsed on " + Inference::of(parser).describe_device());
}

}  // namespace

void add_serve(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "serve", "Parse and validate over HTTP, with a page to try it",
              "serve --port 8080", declare_serve, run_serve);
}

}  // namespace espalier::cli
