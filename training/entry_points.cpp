#include "training/entry_points.h"

namespace espalier {

extern "C" const TorchTraining espalier_torch_training = {train, cross_validate, check_plugin,
                                                          preview};

}  // namespace espalier
