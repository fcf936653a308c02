#include <fmt/format.h>

#include "cli/flags.h"
#include "decoder/gpu.h"
#include "engine/stream/pipeline.h"
#include "grammar/inventory.h"
#include "io/file.h"
#include "io/quoting.h"
#include "io/strings.h"
#include "io/suggestions.h"
#include "kernels/instruction_sets.h"
#include "model/model_info.h"
#include "ontology/summary.h"
#include "plugins/plugin.h"

namespace espalier::cli {
namespace {

void run_info(const std::filesystem::path& model, Invocation& /*invocation*/) {
  const TensorFile file = TensorFile::load(model);
  const ModelInfo info = ModelInfo::read(file);
  std::size_t weights = 0;
  for (const auto& [name, tensor] : file.tensors) {
    weights += tensor.bytes.view().size() / (tensor.half ? 2 : 4);
  }
  std::vector<std::string> settings;
  settings.reserve(info.options.values.size());
  for (const auto& [name, value] : info.options.values) {
    settings.push_back(fmt::format("{}={}", name, value));
  }

  OutputFile out("-");
  const auto row = [&](const char* name, const std::string& value) {
    out.write(fmt::format("{:<14}{}\n", name, printable(value)));
  };
  row("espalier", fmt::format("{}, with {}", ESPALIER_VERSION, plugin_requirements()));
  row("threads", std::to_string(available_threads()));
  row("cpu", cpu::instruction_set());
  row("gpu", (cuda::gpu().accelerator == nullptr ? "none: " : "") + cuda::gpu().description);
  row("model", std::filesystem::weakly_canonical(model).string());
  row("format", file.metadata.at("format_version"));
  row("encoder", fmt::format("{}, weights version {}", info.plugin, info.weights_version));
  if (info.pretrained) {
    row("pretrained", fmt::format("{}, {} layers", info.pretrained->name, info.pretrained->layers));
  }
  row("weights", std::to_string(weights));
  row("ontology", summarize(info.ontology));
  row("domains", join(names_of(info.ontology.domains), ", "));
  row("vocabulary",
      fmt::format("{} words, {} implied values", info.words.size(), info.values.size()));
  row("actions", fmt::format("{}, and 2 for each token",
                             Inventory(info.ontology, info.values).actions().first_copy));
  row("stop penalty", fmt::format("{}", info.stop_penalty));
  row("confidence",
      fmt::format("{}, and {} for unexplained words",
                  info.calibrations == Calibrations{} ? "not calibrated" : "calibrated",
                  info.known_words.of_intents.empty() ? "does not allow" : "allows"));
  row("options", join(settings, " "));
}

}  // namespace

void add_info(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "info", "Describe this build and a model",
              "info --model car.safetensors", add_model_flag, run_info);
}

}  // namespace espalier::cli
