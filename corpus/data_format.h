#pragma once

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

}  // namespace espalier
