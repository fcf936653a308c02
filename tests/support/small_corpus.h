#pragma once

#include <string>
#include <vector>

#include "training/trainer.h"

namespace espalier::test {

/// 60 rows about a home, with copied and implied values, repeated intents and out-of-scope rows.
std::vector<Record> small_corpus();

/// Options that train a tiny model in moments.
TrainingOptions tiny_training(const std::string& out, int epochs,
                              const std::string& encoder = "birgat");

}  // namespace espalier::test
