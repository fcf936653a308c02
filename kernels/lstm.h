#pragma once

#include "kernels/packed_linear.h"

namespace espalier::cpu {

/// One direction of an LSTM. Both layers give the input, forget, cell and output gates.
struct LstmWeights {
  const PackedLinear& input;
  const PackedLinear& recurrent;
};

/// Writes the forward and then the backward state of each row of `texts`, and leaves other rows.
void run_bilstm(const LstmWeights& forwards, const LstmWeights& backwards, ConstMatrix x,
                Segments texts, Matrix states);

}  // namespace espalier::cpu
