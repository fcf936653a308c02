#include "engine/stream/result_record.h"

#include "io/limits.h"
#include "records/record_json.h"

namespace espalier {
namespace {

Json write_reading(const Reading& reading, Json record = object_with_room(3)) {
  record["semantics"] = write_semantics(reading.frame);
  record["confidence"] = write_confidence(reading.confidence);
  if (reading.truncated) {
    record["truncated"] = true;
  }
  return record;
}

/// A request may be an earlier result, whose answer must not show through the new one.
Json without_results(const Json& fields) {
  Json record = fields.is_null() ? object_with_room(4) : fields;
  if (is_error_record(record) && record.contains("code") &&
      record.value("line", Json()).is_number()) {
    for (const char* key : {"line", "code", "error"}) {
      record.erase(key);
    }
  }
  for (const char* key : {"semantics", "confidence", "truncated", "rejected", "alternatives"}) {
    record.erase(key);
  }
  return record;
}

}  // namespace

Json result_record(const Request& request, const Outcome& outcome, bool with_alternatives) {
  Json record = without_results(request.fields);
  record["input"] = request.input.substr(0, Limits::utterance_bytes);
  if (const auto* error = std::get_if<InputError>(&outcome)) {
    record["line"] = request.line;
    record["code"] = error->code();
    record["error"] = error->what();
    return record;
  }
  const auto& parse = std::get<Parse>(outcome);
  record = write_reading(parse, std::move(record));
  if (parse.rejected) {
    record["rejected"] = write_reading(*parse.rejected);
  }
  if (with_alternatives) {
    Json& alternatives = record["alternatives"] = Json::array();
    for (const Reading& reading : parse.alternatives) {
      alternatives.push_back(write_reading(reading));
    }
  }
  return record;
}

}  // namespace espalier
