#include <spdlog/spdlog.h>

#include "cli/flags.h"
#include "io/file.h"
#include "io/limits.h"
#include "server/server.h"

namespace espalier::cli {
namespace {

struct ServeFlags {
  server::ServerOptions server;
  /// Room for the longest array beside other requests.
  int queue = 2 * Limits::body_records;
  ParserFlags parser;
};

void add_seconds(CLI::App& command, const std::string& flag, auto& time, const std::string& help) {
  const auto set = [&time](double seconds) { time = server::Seconds(seconds); };
  command.add_option_function<double>(flag, set, help)->check(CLI::Range(0.001, 1e6));
}

void declare_serve(CLI::App& command, ServeFlags& flags) {
  command.add_option("--host", flags.server.host, "The address to listen on; 0.0.0.0 is every one")
      ->check([](const std::string& host) { return host.empty() ? "the address is empty" : ""; })
      ->capture_default_str();
  command.add_option("--port", flags.server.port, "0 takes any that is free")
      ->check(CLI::Range(0, 65535))
      ->capture_default_str();
  command.add_option("--queue", flags.queue, "Utterances that may wait; any more get status 429")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
  server::Timeouts& timeouts = flags.server.timeouts;
  add_seconds(command, "--timeout", timeouts.transfer,
              "The time that a request may take to arrive; by default 30");
  add_seconds(command, "--deadline", timeouts.deadline,
              "Give status 504 for an answer that takes longer than this; by default, never");
  flags.parser.declare(command);
}

void run_serve(const ServeFlags& flags, Invocation& invocation) {
  server::ServerOptions options = flags.server;
  const ParserOptions& asked = flags.parser.options;
  const bool may_use_gpu =
      asked.device != Device::cpu && asked.precision != Precision::int8 && cuda::may_have_gpu();
  // Batches are smaller than `parse`'s, so that no request waits long for its turn.
  options.sizes = {.threads = flags.parser.threads,
                   .queue = static_cast<std::size_t>(flags.queue),
                   .batch_cost = may_use_gpu ? 1024.0 : 128.0};
  std::optional<Engine> latest;
  const auto load = [&] {
    latest = Engine::load(flags.parser.model, flags.parser.all_options(invocation));
    log_device("parsing on " + latest->devices().describe());
    return *latest;
  };
  server::serve(options, load, [](const std::string& url) {
    OutputFile("-").write(url + '\n');
    spdlog::info("open that address to try it; Ctrl-C stops the server");
  });
  if (latest) {
    log_device("parsed on " + latest->devices().describe());
  }
}

}  // namespace

void add_serve(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "serve", "Parse and validate over HTTP, with a page to try it",
              "serve --port 8080", declare_serve, run_serve);
}

}  // namespace espalier::cli
