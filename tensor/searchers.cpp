// The searchers that libespalier asks of libespalier_torch.

#include "decoder/cuda/accelerator.h"
#include "engine/cpu_searcher.h"
#include "layers/one_thread.h"
#include "tensor/adapters.h"
#include "tensor/device_searcher.h"
#include "tensor/state_dict.h"
#include "tensor/tensor_searcher.h"

namespace espalier {
namespace {

/// The plugin's libtorch module on tuned layers, and the native decoder.
std::unique_ptr<const Searcher> make_adapted_searcher(const SearcherSetup& setup) {
  const Registry registry(setup.options.plugins);
  auto model = std::make_unique<Model>(setup.info, registry);
  restore(setup.weights, state_of(*model));
  model->eval();
  layers::tune(*model, cpu_precision(setup.options));
  return std::make_unique<CpuSearcher>(CheckedEncoder(setup.info, adapt_encoder(std::move(model))),
                                       setup.info, registry.find(setup.info.plugin),
                                       view_weights(setup.weights, cpu_precision(setup.options)));
}

std::unique_ptr<const Searcher> make_torch_searcher(const SearcherSetup& setup) try {
  const cpu::OneThread alone;
  if (setup.accelerator != nullptr) {
    return make_device_searcher(setup);
  }
  return setup.options.backend == Backend::tensor ? std::make_unique<TensorSearcher>(setup)
                                                  : make_adapted_searcher(setup);
} catch (const c10::Error& error) {
  cuda::rethrow(error);
}

}  // namespace

extern "C" const TorchSearchers espalier_torch_searchers = {make_torch_searcher};

}  // namespace espalier
