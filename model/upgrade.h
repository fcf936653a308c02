#pragma once

#include "model/tensor_file.h"

namespace espalier {

/// Rewrites the metadata of a model or a checkpoint of any earlier format as today's has it, so
/// that no other code need know of those. Only `format_version` stays as it was stored. Throws
/// ModelError.
void upgrade(TensorFile& file);

}  // namespace espalier
