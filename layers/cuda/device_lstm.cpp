#include "layers/cuda/device_lstm.h"

#include <torch/csrc/autograd/custom_function.h>
#include <array>

namespace espalier::cuda {
namespace {

struct Recurrence : torch::autograd::Function<Recurrence> {
  using Context = torch::autograd::AutogradContext;
  using Tensors = torch::autograd::variable_list;

  static LstmKernel kernel_over(const torch::Tensor& lengths, const torch::Tensor& recurrent,
                                const torch::Tensor& gates, const torch::Tensor& cells,
                                const torch::Tensor& states) {
    return {.texts = static_cast<int>(cells.size(0)),
            .tokens = static_cast<int>(cells.size(1)),
            .units = static_cast<int>(cells.size(3)),
            .lengths = lengths.const_data_ptr<std::int64_t>(),
            .recurrent = recurrent.const_data_ptr<float>(),
            .gates = gates.data_ptr<float>(),
            .cells = cells.data_ptr<float>(),
            .states = states.data_ptr<float>()};
  }

  static torch::Tensor forward(Context* context, const torch::Tensor& inputs,
                               const torch::Tensor& recurrent, const torch::Tensor& lengths) {
    const auto gates = inputs.clone(torch::MemoryFormat::Contiguous);
    const auto by_input = recurrent.mT().contiguous();
    auto states = inputs.new_zeros({inputs.size(0), inputs.size(1), 2, recurrent.size(2)});
    const auto cells = torch::empty_like(states);
    lstm_launcher(inputs.device().type())(kernel_over(lengths, by_input, gates, cells, states));
    context->save_for_backward({lengths, recurrent, gates, cells, states});
    return states;
  }

  static Tensors backward(Context* context, const Tensors& gradients) {
    const Tensors saved = context->get_saved_variables();
    const torch::Tensor& states = saved[4];
    const auto of_states = gradients[0].contiguous();
    const auto of_gates = torch::zeros_like(saved[2]);
    const auto of_cells = states.new_zeros({states.size(0), 2, states.size(3)});
    LstmKernel kernel = kernel_over(saved[0], saved[1], saved[2], saved[3], of_states);
    kernel.gate_gradients = of_gates.data_ptr<float>();
    kernel.cell_gradients = of_cells.data_ptr<float>();
    lstm_launcher(states.device().type())(kernel);

    // Each step's gates met the state of the token before, or in the other direction after.
    const auto met = torch::stack({torch::constant_pad_nd(states.select(2, 0), {0, 0, 1, -1}),
                                   torch::constant_pad_nd(states.select(2, 1), {0, 0, -1, 1})});
    return {of_gates, of_gates.flatten(0, 1).permute({1, 2, 0}).bmm(met.flatten(1, 2)), {}};
  }
};

}  // namespace

LstmLauncher& lstm_launcher(c10::DeviceType type) {
  static std::array<LstmLauncher, c10::COMPILE_TIME_MAX_DEVICE_TYPES> launchers = {};
  return launchers.at(static_cast<std::size_t>(type));
}

torch::Tensor run_bilstm(const torch::Tensor& inputs, const torch::Tensor& recurrent,
                         const torch::Tensor& lengths) {
  TORCH_CHECK(
      inputs.dim() == 4 && inputs.numel() > 0 && lengths.sizes() == inputs.sizes().slice(0, 1),
      "a BiLSTM was given gates of ", inputs.sizes(), " with lengths of ", lengths.sizes());
  return Recurrence::apply(inputs, recurrent.contiguous(),
                           lengths.to(inputs.device(), torch::kLong).contiguous())
      .flatten(2);
}

}  // namespace espalier::cuda
