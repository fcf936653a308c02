#include "evaluation/predictions.h"

#include <fmt/format.h>

#include "grammar/each_slot.h"
#include "io/json_rows.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "io/unicode.h"
#include "ontology/narrow.h"
#include "ontology/value_types.h"
#include "records/record_check.h"
#include "records/record_json.h"
#include "records/tool_calls.h"

namespace espalier {
namespace {

void check_input(const Json& row, const Record& gold) {
  if (const std::string& input = text_member(row, "input");
      input != gold.input && fold(input) != fold(gold.input)) {
    throw Error(
        fmt::format("this is for {}, but {} has {}", quote(input), gold.place, quote(gold.input)));
  }
}

Prediction read_prediction(const Line& line, Notation notation, const Record& gold,
                           const PredictionContext& context) {
  line.check();
  const Json row = notation == Notation::tools ? parse_json(line.text) : parse_object(line.text);
  if (is_error_record(row)) {
    return {};
  }
  const bool calls = notation == Notation::tools && holds_tool_calls(row);
  if (!calls || (is_message(row) && has(row, "input"))) {
    check_input(row, gold);
  }
  Prediction prediction = calls ? read_tool_prediction(row, gold, context)
                                : Prediction{read_semantics(row), read_confidence(row)};
  check_size(prediction.frame.value_or(Frame()));
  return prediction;
}

/// Passes over the blank lines and fences at the start.
Notation notation_of_predictions(LineReader& lines) {
  for (std::string_view line = lines.peek(/*one_line=*/true);
       (trim(line).empty() || is_code_fence(line)) && lines.next();) {
    line = lines.peek(/*one_line=*/true);
  }
  return notation_of(lines) == Notation::tools ? Notation::tools : Notation::records;
}

}  // namespace

Ontology PredictionContext::labels_of(const std::vector<Record>& gold) {
  ValueRule anything{.span = true};
  for (std::size_t type = 0; type < type_names.size(); ++type) {
    anything.types.push_back({static_cast<ValueType>(type)});
  }
  Ontology labels;
  for (const Record& row : gold) {
    for_each_intent(row.frame, [&](const Domain& domain, const Intent& intent) {
      auto& slots =
          find_or_add(find_or_add(labels.domains, domain.name).intents, intent.name).slots;
      for (const Slot& slot : intent.slots) {
        SlotSpec& spec = find_or_add(slots, slot.name);
        spec.rule = spec.rule.span ? spec.rule : anything;
        spec.repeated = true;
        if (slot.child) {
          add_if_new(spec.rule.children, slot.child->name);
        }
      }
    });
  }
  return labels;
}

Predictions read_predictions(const std::filesystem::path& path, const std::vector<Record>& gold,
                             const PredictionContext& context) {
  Predictions predictions;
  std::size_t count = 0;
  LineReader lines(path, Limits::line_bytes);
  const Notation notation = notation_of_predictions(lines);
  for (JsonRows rows = rows_in(lines, notation); const std::optional<Line> line = rows.next();) {
    try {
      if (!line->blank() && !is_code_fence(line->text) && ++count <= gold.size()) {
        predictions.push_back(read_prediction(*line, notation, gold[count - 1], context));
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
