#pragma once

#include "espalier/options.h"

namespace espalier {

/// The options that shape the decoder, checked.
struct DecoderConfig {
  /// Throws Error.
  DecoderConfig(const Options& given, int encoder_width)
      : width(encoder_width),
        heads(given.integer("heads", 1, 64)),
        inner_width(given.integer("feed_forward", 1, 16) * width),
        dropout(given.number("dropout", 0, 0.9)),
        rule_evidence(given.flag("rule_evidence")),
        copy_items(given.flag("copy_items")) {}

  int width;
  int heads;
  int inner_width;
  double dropout;
  bool rule_evidence;
  /// Whether intents and slots are selected by the encoder's vectors for them. Otherwise they are
  /// generated from a table of the decoder's own, which is the BiRGAT paper's "w/o Copy".
  bool copy_items;
};

}  // namespace espalier
