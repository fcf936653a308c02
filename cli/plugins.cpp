#include <fmt/format.h>

#include "cli/flags.h"
#include "io/file.h"
#include "io/quoting.h"
#include "plugins/registry.h"
#include "training/config.h"
#include "training/entry_points.h"

namespace espalier::cli {
namespace {

struct PluginsFlags {
  const CLI::App* command = nullptr;
};

std::string print_option(const auto& option) {
  return fmt::format("  {:<24} {}\n", fmt::format("{}={}", option.name, option.default_value),
                     option.help);
}

void run_plugins(const PluginsFlags& flags, Invocation& invocation) {
  if (flags.command->got_subcommand("check")) {
    return;
  }
  const Registry registry(invocation.plugins, Libraries::native);
  std::string text = "The settings that most users need, with any encoder:\n";
  std::string rest = "The other settings of every encoder:\n";
  for (const SettingHelp& setting : describe_settings()) {
    (setting.common ? text : rest) += print_option(setting);
  }
  for (const Plugin& plugin : registry.plugins()) {
    text += fmt::format("\n{}: {}\n", plugin.name, plugin.help);
    for (const std::filesystem::path& library : {plugin.files.torch, plugin.files.native}) {
      text += library.empty() ? "" : fmt::format("  {}\n", library.string());
    }
    for (const Preset& preset : plugin.presets) {
      text += fmt::format("  --preset {:<15} {}\n", preset.name, preset.help);
    }
    for (const OptionSpec& option : plugin.options) {
      text += print_option(option);
    }
  }
  OutputFile("-").write(text + '\n' + rest);
}

void declare_plugin_check(CLI::App& command, std::filesystem::path& library) {
  command.add_option("library", library, "An encoder's .so file")->required()->type_name("FILE");
}

void run_plugin_check(const std::filesystem::path& library, Invocation& invocation) {
  const auto& training = from_torch_library<TorchTraining>("checking a plugin");
  OutputFile out("-");
  for (const auto& [preset, clause, fault] : training.check_plugin(library, preset_options)) {
    const std::string where = preset.empty() ? clause : fmt::format("{} ({})", clause, preset);
    if (fault.empty()) {
      out.write(fmt::format("ok      {}\n", printable(where)));
    } else {
      out.write(fmt::format("FAILED  {}: {}\n", printable(where), printable(fault)));
      invocation.report.fail();
    }
  }
}

}  // namespace

void add_plugins(CLI::App& app, Invocation& invocation) {
  add_command<PluginsFlags>(
      app, invocation, "plugins", "List the encoders, with the options that `train --set` takes",
      "plugins --plugin ./my_encoder.so",
      [](CLI::App& command, PluginsFlags& flags) { flags.command = &command; }, run_plugins);
  add_command(*app.get_subcommand("plugins"), invocation, "check",
              "Check that an encoder library keeps the contract", "plugins check ./my_encoder.so",
              declare_plugin_check, run_plugin_check);
}

}  // namespace espalier::cli
