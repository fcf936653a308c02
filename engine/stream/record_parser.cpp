#include "engine/stream/record_parser.h"

#include "engine/stream/json_options.h"
#include "engine/stream/result_record.h"

namespace espalier {

RecordParser RecordParser::open(const std::filesystem::path& model, const Json& options,
                                ParserOptions loading) {
  const RequestOptions request = read_options(options, loading);
  return RecordParser(Parser(model, loading), loading.device).changed(request);
}

RecordParser RecordParser::with(const Json& options) const {
  return changed(read_request_options(options));
}

RecordParser RecordParser::changed(const RequestOptions& request) const {
  RecordParser other(parser_.with(request), device_);
  other.n_best_ = request.n_best.value_or(n_best_);
  return other;
}

Json RecordParser::record(const Request& request, const Outcome& outcome) const {
  return result_record(request, outcome, n_best_ > 1);
}

}  // namespace espalier
