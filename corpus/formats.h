#pragma once

#include <optional>
#include <span>
#include <string>

#include "corpus/corpus.h"
#include "io/lines.h"

namespace espalier {

enum class DataFormat {
  records,
  topv2,
  top,
  mac_slu,
  massive,
  mivs,
  clinc,
  bio,
  conll,
  table,
  rasa,
  rasa_markdown,
  rasa_json,
  snips,
  snips_yaml,
  dialogflow,
  luis,
  alexa,
  hassil,
  inline_rows
};

/// By the start of what is unread. If the user `has_columns` to name, whatever is not JSON is a
/// table. Throws Error if it fits two formats or none.
DataFormat format_of(LineReader& lines, bool has_columns = false);

/// Which of Rasa's three it is in, if it is in any.
std::optional<DataFormat> rasa_format_of(LineReader& lines);

/// The names of a table's columns. One that is not given is looked for under its usual names.
struct Columns {
  std::optional<std::string> text;
  std::optional<std::string> intent;
};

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
