#include "engine/stream/record_parser.h"

#include "engine/choices.h"
#include "engine/stream/result_record.h"
#include "records/options_json.h"
#include "records/record_json.h"

namespace espalier {
namespace {

RequestOptions parse_options(std::string_view text, KeyReaders others = {}) {
  Json object;
  within_key("options", [&] { object = parse_json(text); });
  return read_request_options(object, std::move(others));
}

}  // namespace

void set_options(InputRow& row, std::string_view options) {
  try {
    row.request.options = parse_options(options);
  } catch (const Error& error) {
    row.error = InputError(invalid_options, error.what());
  }
}

RecordParser::RecordParser(Engine engine)
    : engine_(std::make_shared<Engine>(std::move(engine))),
      by_options_(std::make_shared<Cache<RecordParser>>()) {}

RecordParser RecordParser::open(const std::filesystem::path& model, std::string_view options,
                                ParserOptions loading) {
  std::optional<std::string> ontology;
  const auto path = [](const Json& json) { return std::filesystem::path(string_in(json)); };
  RequestOptions request = parse_options(
      options,
      {
          {"ontology", [&](const Json& json) { ontology = string_in(json); }},
          {"device",
           [&](const Json& json) { loading.device = choice_named(devices, string_in(json)); }},
          {"precision",
           [&](const Json& json) {
             loading.precision = choice_named(precisions, string_in(json));
           }},
          {"early_exit",
           [&](const Json& json) {
             expect(json.is_boolean(), json, "true or false");
             loading.early_exit = json;
           }},
          {"plugins", [&](const Json& json) { loading.plugins = each_of(json, path); }},
      });
  // Loaded out here, so that its errors keep their type.
  if (ontology) {
    loading.ontology = Ontology::load(*ontology);
  }
  return RecordParser(Engine::load(model, loading).with(std::move(request)));
}

RecordParser RecordParser::with(std::string_view options) const {
  return by_options_->get(options,
                          [&] { return RecordParser(engine_->with(parse_options(options))); });
}

std::string RecordParser::record(const InputRow& row, const Outcome& outcome) const {
  return result_record(row, outcome, engine_->search_options().n_best);
}

}  // namespace espalier
