#pragma once

#include "espalier/native/plugin.h"
#include "tensor/model.h"

namespace espalier {

/// The encoder of `model`, with its pretrained model, behind the native interface. This is how a
/// plugin that has no native entry point joins the tuned back end. `model` is in `eval()` mode.
std::unique_ptr<const native::Encoder> adapt_encoder(std::unique_ptr<const Model> model);

}  // namespace espalier
