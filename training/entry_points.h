#pragma once

#include "plugins/torch_library.h"
#include "tensor/plugin_check.h"
#include "training/cross_validation.h"
#include "training/preview.h"
#include "training/trainer.h"

namespace espalier {

/// How a program that does not link libespalier_torch trains, through `from_torch_library`.
struct TorchTraining {
  static constexpr const char* symbol = "espalier_torch_training";

  decltype(&espalier::train) train;
  decltype(&espalier::cross_validate) cross_validate;
  decltype(&espalier::check_plugin) check_plugin;
  decltype(&espalier::preview) preview;
};

}  // namespace espalier
