#pragma once

#include <map>

#include "records/record.h"

namespace espalier {

/// How many synthetic rows each epoch gets, and how its others are varied. training/config.cpp has
/// each one's name and meaning.
struct AugmentConfig {
  double swap = 0.15;
  double blend = 0;
  double compose = 0.3;
  double synthetic_lists = 0.25;
  double listed_values = 0.9;
  double spoken_rows = 0.3;
  double slips = 0.2;

  int template_rows = 30;
  double real_words = 0.6;
  double tricky_names = 0;

  /// It scales all of `speech_shares`. Those are rows for each real one, except that `disfluency`
  /// and `aside` are the shares of all rows that get one.
  double speech = 1;
  std::map<RowSource, double> speech_shares = {
      {RowSource::shared_verb, 0.08},  {RowSource::shared_object, 0.05},
      {RowSource::negation, 0.05},     {RowSource::contrast, 0.05},
      {RowSource::exception, 0.01},    {RowSource::correction, 0.1},
      {RowSource::cancellation, 0.03}, {RowSource::reported, 0.03},
      {RowSource::question, 0.02},     {RowSource::condition, 0.1},
      {RowSource::quotation, 0.03},    {RowSource::small_talk, 0.06},
      {RowSource::disfluency, 0.06},   {RowSource::aside, 0.08}};
};

}  // namespace espalier
