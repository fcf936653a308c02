#pragma once

#include <string>
#include <vector>

#include "model/model_info.h"

namespace espalier::test {

/// A small BiRGAT with random weights, for a random ontology, and texts to give it.
struct RandomModel {
  enum class Shape { flat, nested };

  /// `settings` are NAME=VALUE, with spaces between. `stamina` is taken from the logit that leads
  /// to STOP.
  RandomModel(unsigned seed, const std::string& settings, double stamina = 3,
              Shape shape = Shape::flat);

  static RandomModel nested(unsigned seed, const std::string& settings) {
    return {seed, settings, 1, Shape::nested};
  }

  ModelInfo info;
  StoredTensors weights;
  std::vector<std::string> texts;
};

/// Between them, these take every path through BiRGAT.
inline const std::vector<std::string> birgat_variants = {"cross=one-way",
                                                         "cross=dual items=words lstm=false",
                                                         "cross=none graph=gat",
                                                         "items=learnt graph=none",
                                                         "cross=dual graph=none layers=3",
                                                         "copy_items=false",
                                                         "copy_items=false cross=dual"};

}  // namespace espalier::test
