#include <algorithm>

#include "espalier/layers.h"
#include "kernels/lstm.h"
#include "layers/cuda/device_lstm.h"
#include "layers/tensor_view.h"

namespace espalier::layers {
namespace {

/// Reverses each row of `x` [B, n, d] within its length, and leaves the padding where it is.
torch::Tensor reverse(const torch::Tensor& x, const torch::Tensor& lengths) {
  const auto positions = torch::arange(x.size(1), lengths.options());
  const auto mirrored = lengths.unsqueeze(1) - 1 - positions;
  const auto row_starts = torch::arange(x.size(0), lengths.options()).unsqueeze(1) * x.size(1);
  const auto rows = torch::where(mirrored >= 0, mirrored, positions) + row_starts;
  return x.flatten(0, 1).index_select(0, rows.flatten()).view(x.sizes());
}

/// One direction, left to right.
torch::Tensor run(const torch::Tensor& x, const Linear& input, const Linear& recurrent) {
  const auto zeros = torch::zeros({1, x.size(0), recurrent->weight.size(1)}, x.options());
  return std::get<0>(torch::lstm(
      x, {zeros, zeros}, {input->weight, recurrent->weight, input->bias, recurrent->bias},
      /*has_biases=*/true, /*num_layers=*/1, /*dropout=*/0, input->is_training(),
      /*bidirectional=*/false, /*batch_first=*/true));
}

}  // namespace

BiLstmImpl::BiLstmImpl(std::int64_t inputs, std::int64_t outputs) {
  if (outputs % 2 != 0) {
    throw Error("a BiLSTM's width must be even, not " + std::to_string(outputs));
  }
  const std::int64_t width = outputs / 2;
  const auto direction = [&](const std::string& name) {
    return Direction{register_module(name + "_input", Linear(inputs, 4 * width)),
                     register_module(name + "_recurrent", Linear(width, 4 * width))};
  };
  forwards_ = direction("forwards");
  backwards_ = direction("backwards");
}

torch::Tensor BiLstmImpl::forward(const torch::Tensor& x, const torch::Tensor& lengths) const {
  if (forwards_.input->packed() != nullptr) {
    TORCH_CHECK(x.dim() == 3 && x.size(2) == forwards_.input->weight.size(1) &&
                    lengths.sizes() == x.sizes().slice(0, 1),
                "a BiLSTM of ", forwards_.input->weight.size(1), " inputs was given ", x.sizes(),
                " with lengths of ", lengths.sizes());
    std::vector<cpu::Segment> texts;
    texts.reserve(x.size(0));
    const auto counts = lengths.accessor<std::int64_t, 1>();
    for (std::int64_t text = 0; text < x.size(0); ++text) {
      texts.push_back({static_cast<int>(text * x.size(1)),
                       static_cast<int>(std::clamp<std::int64_t>(counts[text], 0, x.size(1)))});
    }
    torch::Tensor states =
        at::zeros({x.size(0), x.size(1), 2 * forwards_.recurrent->weight.size(1)});
    cpu::run_bilstm({*forwards_.input->packed(), *forwards_.recurrent->packed()},
                    {*backwards_.input->packed(), *backwards_.recurrent->packed()},
                    cpu::rows_of(x.contiguous()), texts, cpu::rows_of(states));
    return states;
  }
  // torch::lstm would go to cuDNN, which launches kernels for each token and rounds to TF32.
  if (cuda::lstm_launcher(x.device().type()) != nullptr && x.scalar_type() == torch::kFloat) {
    const auto weights = torch::cat({forwards_.input->weight, backwards_.input->weight});
    // Added first, since as slices of one sum the two would get gradients that share memory.
    const auto biases = torch::cat({forwards_.input->bias + forwards_.recurrent->bias,
                                    backwards_.input->bias + backwards_.recurrent->bias});
    return cuda::run_bilstm(
        torch::linear(x, weights, biases).unflatten(2, {2, -1}),
        torch::stack({forwards_.recurrent->weight, backwards_.recurrent->weight}), lengths);
  }
  const auto forwards = run(x, forwards_.input, forwards_.recurrent);
  const auto backwards = run(reverse(x, lengths), backwards_.input, backwards_.recurrent);
  return torch::cat({forwards, reverse(backwards, lengths)}, -1);
}

torch::Tensor BiLstmImpl::final_states(const torch::Tensor& states, const torch::Tensor& lengths) {
  const auto halves = states.chunk(2, -1);
  const auto last = (lengths - 1).view({-1, 1, 1}).expand({-1, 1, halves[0].size(2)});
  return torch::cat({halves[0].gather(1, last).squeeze(1), halves[1].select(1, 0)}, -1);
}

}  // namespace espalier::layers
