#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <csignal>
#include <cstdlib>

#include "cli/commands.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "kernels/instruction_sets.h"

namespace espalier::cli {
namespace {

enum ExitStatus { all_well = 0, some_rows_failed = 1, unusable = 2 };

/// A log message in which nothing steers the terminal, whatever names and texts went into it.
class PrintableMessage final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    std::vector<std::string> lines;
    std::ranges::transform(split({message.payload.data(), message.payload.size()}, '\n'),
                           std::back_inserter(lines), printable);
    out.append(join(lines, "\n"));
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<PrintableMessage>();
  }
};

void start_logging() {
  spdlog::set_default_logger(spdlog::stderr_color_mt("espalier"));
  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<PrintableMessage>('*').set_pattern("%^%l:%$ %*");
  spdlog::set_formatter(std::move(formatter));
}

/// Names the first word that `app` did not understand, and the one that was probably meant.
std::string explain_extras(const CLI::App& app) {
  const CLI::App* command = &app;
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
  }
  std::vector<std::string> known;
  for (const CLI::App* subcommand : command->get_subcommands({})) {
    known.push_back(subcommand->get_name());
  }
  for (const CLI::Option* option : command->get_options()) {
    known.push_back(option->get_name());
  }
  const std::string word = app.remaining(/*recurse=*/true).front();
  return fmt::format("{} does not take {}{}", command->get_name(), quote(word),
                     suggestion(word, known));
}

ExitStatus run(int argc, char** argv) {
  CLI::App app(
      "Turns utterances into domain, intent and slot trees that are valid against an ontology.",
      "espalier");
  Invocation invocation;
  app.require_subcommand(1)->fallthrough();
  app.footer("Example:\n  espalier parse --text \"turn on the radio and the fan\"");
  app.get_formatter()->enable_footer_formatting(false);
  app.set_version_flag("--version", ESPALIER_VERSION);
  app.add_option("--plugin", invocation.plugins, "Also load this encoder library")
      ->allow_extra_args(false)
      ->type_name("FILE");
  app.add_flag_callback(
      "-v,--verbose", [] { spdlog::set_level(spdlog::level::debug); }, "Log every problem");
  app.add_flag_callback(
      "-q,--quiet", [] { spdlog::set_level(spdlog::level::err); }, "Log only errors");
  for (const auto add : {add_parse, add_serve, add_validate, add_resolve, add_train, add_eval,
                         add_convert, add_ontology, add_plugins, add_info}) {
    add(app, invocation);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
  } catch (const CLI::ParseError& error) {
    spdlog::error("{}", app.remaining_size(/*recurse=*/true) > 0 ? explain_extras(app)
                                                                 : printable(error.what()));
    spdlog::info("--help lists the commands and flags");
    return unusable;
  }
  return invocation.report.failed() ? some_rows_failed : all_well;
}

}  // namespace
}  // namespace espalier::cli

int main(int argc, char** argv) try {
  espalier::cli::start_logging();
  // A write past `ulimit -f` then fails as one to a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  if (const char* name = std::getenv("ESPALIER_ISA"); name != nullptr && *name != '\0') {
    espalier::cpu::use_instruction_set(name);
  }
  return espalier::cli::run(argc, argv);
} catch (const std::bad_alloc&) {
  spdlog::error("there is not enough memory");
  return espalier::cli::unusable;
} catch (const std::exception& error) {
  spdlog::error("{}", error.what());
  return espalier::cli::unusable;
}
