#pragma once

#include "birgat/config.h"
#include "birgat/native/token_embedding.h"

namespace espalier::birgat {

/// Section 3.1: [I, d], each item's first vector.
native::Tensor encode_ontology(const native::OntologyGraph& ontology, const Config& config,
                               const native::Weights& weights,
                               const NativeTokenEmbedding& embedding);

}  // namespace espalier::birgat
