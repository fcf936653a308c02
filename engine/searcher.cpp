#include "engine/searcher.h"

#include "engine/cpu_searcher.h"
#include "kernels/instruction_sets.h"
#include "plugins/registry.h"
#include "plugins/torch_library.h"

namespace espalier {

Precision cpu_precision(const ParserOptions& options) {
  return options.precision.value_or(cpu::fastest_precision());
}

std::unique_ptr<const Searcher> make_searcher(const SearcherSetup& setup) {
  const ParserOptions& options = setup.options;
  const auto with_torch = [&](const char* user) {
    return from_torch_library<TorchSearchers>(user).make(setup);
  };
  if (options.backend == Backend::tensor) {
    if (options.precision.value_or(Precision::fp32) != Precision::fp32) {
      throw Error("the tensor back end computes only in fp32");
    }
    return with_torch("the tensor back end");
  }
  if (setup.accelerator != nullptr) {
    if (options.precision == Precision::int8) {
      throw Error("int8 runs only on the CPU; add --device cpu");
    }
    return with_torch("a GPU");
  }
  const Plugin plugin = Registry::find_for_parsing(setup.info.plugin, options.plugins);
  if (plugin.create_native == nullptr) {
    return with_torch("this model's plugin");
  }
  const native::Weights weights = view_weights(setup.weights, cpu_precision(options));
  auto searcher = std::make_unique<CpuSearcher>(CheckedEncoder(setup.info, plugin, weights),
                                                setup.info, plugin, weights);
  weights.check_all_read();
  return searcher;
}

}  // namespace espalier
