#include <format>

#include "cli/flags.h"
#include "engine/settings.h"
#include "ontology/file.h"
#include "plugins/registry.h"

namespace espalier::cli {
namespace {

struct Flags {};

std::string print_options(std::span<const OptionSpec> options) {
  std::string text;
  for (const OptionSpec& option : options) {
    text += std::format("  {:<22}{}\n", std::format("{}={}", option.name, option.default_value),
                        option.help);
  }
  return text;
}

void run(const Flags& /*flags*/, Invocation& invocation) {
  const Registry registry(invocation.plugins);
  std::string text;
  for (const Plugin& plugin : registry.plugins()) {
    text += std::format("{}: {}\n  {}\n", plugin.name, plugin.help, plugin.path.string());
    for (const Preset& preset : plugin.presets) {
      text += std::format("  --preset {:<13}{}\n", preset.name, preset.help);
    }
    text += print_options(plugin.options) + '\n';
  }
  OutputFile("-").write(text + "Options of every encoder:\n" + print_options(core_options()));
}

}  // namespace

void add_plugins(CLI::App& app, Invocation& invocation) {
  add_command<Flags>(
      app, invocation, "plugins", "List the encoders, with the options that `train --set` takes",
      "plugins --plugin ./my_encoder.so", [](CLI::App&, Flags&) {}, run);
}

}  // namespace espalier::cli
