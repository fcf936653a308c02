#include "cli/training_flags.h"

#include <malloc.h>

#include "engine/choices.h"

namespace espalier::cli {

void add_training_flags(CLI::App& command, TrainingOptions& options) {
  command.add_option("--encoder", options.encoder,
                     "A plugin's name, or a path to its .so; by default birgat");
  auto* preset = command.add_option("--preset", options.preset,
                                    "One of the encoder's presets, such as fast or paper");
  const auto read_with = [&options](const std::filesystem::path& given) {
    options.pretrained = is_directory(given) ? given : model_path(given);
  };
  auto* pretrained =
      command
          .add_option_function<std::string>(
              "--pretrained", read_with,
              "A Hugging Face folder of a model such as MiniLM or XLM-R to start from, or a model "
              "that has one, such as base")
          ->type_name("PATH");
  const auto start_from = [=, &options](const std::string& given) {
    options.init = given == "none" ? std::filesystem::path() : model_path(given);
    options.may_use_base = false;
    for (const CLI::Option* flag : {preset, pretrained}) {
      if (flag->count() > 0 && given != "none") {
        throw CLI::ExcludesError(flag->get_name(), "--init");
      }
    }
  };
  command
      .add_option_function<std::string>(
          "--init", start_from,
          "Fine-tune this model, adding the intents, slots and words that it lacks; by default "
          "base for little English data, and `none` starts from scratch")
      ->type_name("FILE");
  command.add_flag(
      "!--no-recipe", options.uses_recipe,
      "Keep to the defaults and the preset, rather than choose a start and settings by the data");
  command.add_option("--set", options.settings, "Change an option; `espalier plugins` lists them")
      ->type_name("NAME=VALUE");
  auto* epochs = command
                     .add_option("--epochs", options.epochs,
                                 "Passes over the data; by default 10, or more for little data")
                     ->check(CLI::Range(1, 100000));
  command.add_option("--minutes", options.minutes, "A time budget instead")
      ->check(CLI::Range(0.01, 1e6))
      ->excludes(epochs);
  command.add_option("--seed", options.seed, "Settles every random choice")->capture_default_str();
}

void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

}  // namespace espalier::cli
