#include "server/service.h"

#include <fmt/format.h>

#include "engine/stream/json_options.h"
#include "engine/stream/result_record.h"
#include "io/limits.h"
#include "records/record_check.h"
#include "records/record_json.h"
#include "server/ontology_json.h"

namespace espalier::server {
namespace {

/// A body's one record, or its array of them.
struct Items {
  Json::array_t all;
  bool is_array = false;

  /// `answers`, in the shape in which the items came.
  std::string print(Json::array_t answers) const {
    return is_array ? print_json(Json(std::move(answers))) : print_json(answers.front());
  }
};

/// What `answer` makes of the items in `body`, if they can be read and are at most `most`.
Answer with_items(std::string body, std::size_t most, const auto& answer) {
  Items items;
  try {
    const Line whole{std::move(body)};
    whole.check();
    if (whole.blank()) {
      return refusal(400, "invalid_json", "the body is empty");
    }
    Json json = parse_json(whole.text);
    items.is_array = json.is_array();
    if (items.is_array) {
      items.all.swap(json.get_ref<Json::array_t&>());
    } else {
      items.all.push_back(std::move(json));
    }
  } catch (const InputError& error) {
    return refusal(400, error.code(), error.what());
  }
  if (items.all.size() > most) {
    return refusal(413, "too_many_records",
                   fmt::format("there are {} records; the limit is {}", items.all.size(), most));
  }
  return answer(items);
}

/// Fills in `request` as far as `item` can be read. Throws InputError.
Question read_question(Json item, Request& request) {
  if (item.is_string()) {
    request.input = item;
    return {request.input};
  }
  Json options;
  if (item.is_object()) {
    options = std::move(item["options"]);
    item.erase("options");
    request.fields = item;
  }
  request.input = text_member(item, "input");
  try {
    return {request.input, read_request_options(options)};
  } catch (const Error& error) {
    throw InputError(invalid_options, error.what());
  }
}

}  // namespace

Answer refusal(int status, const std::string& code, const std::string& cause) {
  return {status, print_json({{"code", code}, {"error", cause}})};
}

Service::Service(const Parser& parser, const Batcher::Sizes& sizes, Metrics& metrics)
    : parser_(parser),
      validator_(parser.ontology()),
      metrics_(metrics),
      most_records_(std::min<std::size_t>(Limits::body_records, sizes.queue)),
      batcher_(std::bind_front(&Service::parse_batch, this), sizes) {}

Answer Service::parse(std::string body) {
  return with_items(std::move(body), most_records_, [&](Items& items) -> Answer {
    std::vector<Request> requests(items.all.size());
    std::vector<Question> questions;
    for (std::size_t index = 0; Request& request : requests) {
      request.line = index + 1;
      try {
        questions.push_back(read_question(std::move(items.all[index++]), request));
      } catch (const InputError& error) {
        request.error = error;
      }
    }
    const std::optional<std::vector<Outcome>> outcomes = batcher_.ask(questions);
    if (!outcomes) {
      return refusal(429, "queue_full", "too many utterances are waiting; try again");
    }

    Json::array_t records;
    for (std::size_t asked = 0; const Request& request : requests) {
      if (request.error) {
        records.push_back(result_record(request, *request.error, false));
      } else {
        const bool with_alternatives = questions[asked].options.n_best.value_or(1) > 1;
        records.push_back(result_record(request, (*outcomes)[asked++], with_alternatives));
      }
    }
    const bool failed = !items.is_array && !records.front().contains("semantics");
    return {failed ? 400 : 200, items.print(std::move(records))};
  });
}

std::vector<Outcome> Service::parse_batch(const RequestOptions& options,
                                          std::span<const std::string> texts) const {
  Parser parser = parser_;
  try {
    parser = parser_.with(options);
  } catch (const Error& error) {
    return {texts.size(), InputError(invalid_options, fmt::format("options: {}", error.what()))};
  }
  metrics_.count_batch(texts.size());
  return parser.parse_batch(texts);
}

Answer Service::validate(std::string body) const {
  return with_items(std::move(body), Limits::body_records, [&](const Items& items) -> Answer {
    Json::array_t verdicts;
    for (std::size_t found = 0; const Json& item : items.all) {
      Json faults = faults_of(item, validator_);
      if (found += faults.size(); found > Limits::body_faults) {
        return refusal(413, "too_many_faults",
                       fmt::format("the first {} records have {} faults; the limit is {}",
                                   verdicts.size() + 1, found, Limits::body_faults));
      }
      const bool valid = faults.empty();
      verdicts.push_back({{"valid", valid}, {"faults", std::move(faults)}});
    }
    return {200, items.print(std::move(verdicts))};
  });
}

Answer Service::ontology() const {
  return {200, print_json(write_ontology(parser_.ontology()))};
}

}  // namespace espalier::server
