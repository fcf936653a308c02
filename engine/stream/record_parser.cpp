#include "engine/stream/record_parser.h"

#include "engine/stream/json_options.h"
#include "engine/stream/result_record.h"

namespace espalier {

Json parse_options(std::string_view text) try {
  return parse_json(text);
} catch (const InputError& error) {
  throw Error(std::string("options: ") + error.what());
}

RecordParser::RecordParser(Parser parser)
    : parser_(std::move(parser)), by_options_(std::make_shared<Cache<RecordParser>>()) {}

RecordParser RecordParser::open(const std::filesystem::path& model, const Json& options,
                                ParserOptions loading) {
  const RequestOptions request = read_options(options, loading);
  return RecordParser(Parser(model, loading)).changed(request);
}

RecordParser RecordParser::with(std::string_view options) const {
  return by_options_->get(options,
                          [&] { return changed(read_request_options(parse_options(options))); });
}

RecordParser RecordParser::changed(const RequestOptions& request) const {
  RecordParser other(parser_.with(request));
  other.n_best_ = request.n_best.value_or(n_best_);
  return other;
}

Json RecordParser::record(const Request& request, const Outcome& outcome) const {
  return result_record(request, outcome, n_best_ > 1);
}

}  // namespace espalier
