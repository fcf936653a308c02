#include "evaluation/predictions.h"

#include <fmt/format.h>

#include "io/json_rows.h"
#include "io/limits.h"
#include "io/lines.h"
#include "io/quoting.h"
#include "records/record_json.h"

namespace espalier {
namespace {

Prediction read_prediction(const Line& line, const Record& gold) {
  line.check();
  const Json row = parse_object(line.text);
  if (is_error_record(row)) {
    return {};
  }
  if (const std::string& input = text_member(row, "input");
      input != gold.input && fold(input) != fold(gold.input)) {
    throw Error(
        fmt::format("this is for {}, but {} has {}", quote(input), gold.place, quote(gold.input)));
  }
  Frame frame = read_semantics(row);
  check_size(frame);
  return {std::move(frame), read_confidence(row)};
}

}  // namespace

Predictions read_predictions(const std::filesystem::path& path, const std::vector<Record>& gold) {
  Predictions predictions;
  std::size_t count = 0;
  LineReader lines(path, Limits::line_bytes);
  for (JsonRows rows(lines); const std::optional<Line> line = rows.next();) {
    try {
      if (!line->blank() && ++count <= gold.size()) {
        predictions.push_back(read_prediction(*line, gold[count - 1]));
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}:{}: {}", lines.name(), line->number, error.what()));
    }
  }
  if (count != gold.size()) {
    throw Error(
        fmt::format("{} has {} predictions for {} gold rows", lines.name(), count, gold.size()));
  }
  return predictions;
}

}  // namespace espalier
