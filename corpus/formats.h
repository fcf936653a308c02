#pragma once

#include <span>

#include "corpus/corpus.h"
#include "corpus/data_format.h"
#include "corpus/formats/intent_table.h"

namespace espalier {

class Agent;
class HassilReader;
class RasaReader;

/// What a format's reader adds to, and what it may need besides the file.
struct ReaderContext {
  Corpus& corpus;
  const Columns& columns;
  RasaReader& rasa;
  HassilReader& hassil;
  Agent& agent;
  /// Whether other files are read with this one.
  bool one_of_several;
};

/// One format of labelled data.
struct FormatEntry {
  DataFormat format;
  /// As --input-format takes it, and as a message calls it.
  const char* name;
  const char* title;
  /// Throws Error if the whole file is unusable.
  void (*read)(LineReader& lines, const ReaderContext& context);
};

std::span<const FormatEntry> data_formats();

/// As a list, for a message.
std::string format_names();

}  // namespace espalier
