// The BiLSTM's kernel against libtorch's LSTM on the CPU.

#include <c10/util/ScopeExit.h>

#include "cuda/accelerators.h"
#include "cuda/host_run.h"
#include "espalier/layers.h"
#include "layers/cuda/device_lstm.h"

namespace espalier::test {
namespace {

class Lstm : public OnAccelerator {
 protected:
  /// The states other than padding's, and then the gradients of the input and of each weight.
  static std::vector<torch::Tensor> run(std::int64_t units, const std::vector<std::int64_t>& counts,
                                        torch::Device device) {
    torch::manual_seed(1);
    layers::BiLstm lstm(5, 2 * units);
    for (const torch::Tensor& weight : lstm->parameters()) {
      weight.detach().uniform_(-0.3, 0.3);
    }
    const auto lengths = torch::tensor(counts);
    const std::int64_t tokens = std::ranges::max(counts);
    const auto real = (torch::arange(tokens) < lengths.unsqueeze(1)).unsqueeze(2);
    const auto x = torch::randn({std::ssize(counts), tokens, 5}).requires_grad_();
    lstm->to(device);
    const auto states = lstm->forward(x.to(device), lengths.to(device)).cpu() * real;
    // Twice, as for a batch in pieces: no two gradients may share their memory.
    for (const bool again : {true, false}) {
      (states * torch::randn(states.sizes())).sum().backward({}, /*retain_graph=*/again);
    }
    std::vector<torch::Tensor> all = {states, x.grad()};
    for (const torch::Tensor& weight : lstm->parameters()) {
      all.push_back(weight.grad().cpu());
    }
    return all;
  }

  void compare(std::int64_t units, const std::vector<std::int64_t>& lengths) const {
    const std::vector<torch::Tensor> expected = run(units, lengths, torch::kCPU);
    if (GetParam() == "host") {
      cuda::lstm_launcher(torch::kCPU) = [](const cuda::LstmKernel& kernel) {
        run_on_host(kernel);
      };
    }
    const auto restore = c10::make_scope_exit([] { cuda::lstm_launcher(torch::kCPU) = nullptr; });
    for (auto wanted = expected.begin();
         const auto& found : run(units, lengths, accelerator->device())) {
      EXPECT_TRUE(found.allclose(*wanted, 1e-4, 1e-4)) << "tensor " << wanted - expected.begin();
      ++wanted;
    }
  }
};

TEST_P(Lstm, GivesTheCpusStatesAndGradients) {
  compare(1, {1});
  compare(7, {4, 1, 0, 9});
  compare(cuda::block_size + 3, {3, 2});
}

TEST_P(Lstm, ServesEveryWarpWithoutARace) {
  compare(40, {3, 2});
}

INSTANTIATE_TEST_SUITE_P(On, Lstm, testing::Values("host", "mock", "gpu"), OnAccelerator::name);

}  // namespace
}  // namespace espalier::test
