#include "server/service.h"

#include <fmt/format.h>
#include <numeric>

#include "engine/stream/result_record.h"
#include "io/limits.h"
#include "records/options_json.h"
#include "records/record_check.h"
#include "records/record_json.h"

namespace espalier::server {
namespace {

/// A body's one record, or its array of them.
struct Items {
  Json::array_t all;
  bool is_array = false;
};

/// The items in `body`, or the refusal if they cannot be read or are more than `most`.
std::variant<Items, HttpResponse> read_items(std::string body, std::size_t most) try {
  const Line whole{std::move(body)};
  whole.check();
  if (whole.blank()) {
    return refusal(400, "invalid_json", "the body is empty");
  }
  Json json = parse_json(whole.text);
  Items items{.is_array = json.is_array()};
  if (items.is_array) {
    items.all.swap(json.get_ref<Json::array_t&>());
  } else {
    items.all.push_back(std::move(json));
  }
  if (items.all.size() > most) {
    return refusal(413, "too_many_records",
                   fmt::format("there are {} records; the limit is {}", items.all.size(), most));
  }
  return items;
} catch (const InputError& error) {
  return refusal(400, error.code(), error.what());
}

/// `answers`, which are JSON, in the shape in which their items came.
std::string body_of(const std::vector<std::string>& answers, bool is_array) {
  if (!is_array) {
    return answers.front() + '\n';
  }
  std::string body = "[";
  body.reserve(std::accumulate(answers.begin(), answers.end(), answers.size() + 3,
                               [](std::size_t sum, const auto& one) { return sum + one.size(); }));
  for (const std::string& answer : answers) {
    body.append(body.size() > 1 ? "," : "").append(answer);
  }
  body += "]\n";
  return body;
}

/// Fills in `row` as far as `item` can be read. Throws InputError.
void read_row(Json item, InputRow& row) {
  if (item.is_string()) {
    row.request.text = item;
    return;
  }
  Json options;
  if (item.is_object()) {
    options = std::move(item["options"]);
    item.erase("options");
    row.fields = item;
  }
  row.request.text = text_member(item, "input");
  if (const std::optional<std::string> misplaced = misplaced_option(item)) {
    throw InputError(invalid_options, *misplaced);
  }
  try {
    row.request.options = read_request_options(options);
  } catch (const Error& error) {
    throw InputError(invalid_options, error.what());
  }
}

/// Roughly how many usual sentences could be parsed in the time that `request` takes.
double cost_of(const Request& request, int default_beam) {
  constexpr double usual_bytes = 40;
  constexpr double usual_beam = 5;
  // With alternatives to find, nothing leaves early.
  constexpr double searched = 4;
  constexpr double entries_per_sentence = 200;

  const RequestOptions& options = request.options;
  const int n_best = options.n_best.value_or(1);
  const int beam = std::max(options.beam.value_or(default_beam), n_best);
  const double length = std::max(1.0, static_cast<double>(request.text.size()) / usual_bytes);
  double cost = length * std::max(1.0, beam / usual_beam) * (n_best > 1 ? searched : 1);
  for (const ValueList& list : options.lists) {
    cost += static_cast<double>(list.entries.size()) / entries_per_sentence;
  }
  return cost;
}

Work work_for(const Engine& engine, Metrics& metrics) {
  return [engine, &metrics](std::span<const Request> requests) {
    metrics.count_batch(requests.size());
    return engine.parse(requests);
  };
}

/// The records that answer one body. They wait as text, which can take a twentieth of the memory.
class ParsedRecords {
 public:
  explicit ParsedRecords(const Items& items)
      : printed_(items.all.size()), is_array_(items.is_array) {}

  /// Keeps the row's own keys until it is answered.
  void keep_fields(const InputRow& row) {
    printed_[row.line - 1] = row.fields.size() > 1 ? print_json(row.fields) : "";
  }

  /// Threads may answer different places at once.
  void answer(const InputRow& row, const Outcome& outcome) {
    printed_[row.line - 1] = result_record(row, outcome);
    if (!is_array_ && std::holds_alternative<InputError>(outcome)) {
      status_ = 400;
    }
  }

  void answer(const Task& task, const Outcome& outcome) {
    const std::string& fields = printed_[task.place];
    answer({.request = {task.request.text, {.n_best = task.request.options.n_best}},
            .line = task.place + 1,
            .fields = fields.empty() ? Json() : Json::parse(fields)},
           outcome);
  }

  HttpResponse response() const try {
    return {status_, body_of(printed_, is_array_)};
  } catch (...) {
    return internal_error(std::current_exception());
  }

 private:
  std::vector<std::string> printed_;
  bool is_array_;
  int status_ = 200;
};

}  // namespace

Service::Service(const Engine& engine, Batcher& batcher, std::size_t queue, Metrics& metrics)
    : beam_(engine.search_options().beam),
      validator_(engine.ontology(), EmptyLists::refused, engine.model_ontology()),
      work_(std::make_shared<Work>(work_for(engine, metrics))),
      batcher_(batcher),
      most_records_(std::min<std::size_t>(Limits::body_records, queue)) {}

void Service::parse(HttpRequest request, const Respond& respond) const {
  auto read = read_items(std::move(request.body), most_records_);
  if (const auto* refused = std::get_if<HttpResponse>(&read)) {
    respond(*refused);
    return;
  }
  auto& items = std::get<Items>(read);
  const auto records = std::make_shared<ParsedRecords>(items);
  Job job{.work = work_, .abandoned = std::move(request.abandoned)};
  for (std::size_t place = 0; place < items.all.size(); ++place) {
    InputRow row{.line = place + 1};
    try {
      read_row(std::move(items.all[place]), row);
      records->keep_fields(row);
      const double cost = cost_of(row.request, beam_);
      job.tasks.push_back({std::move(row.request), cost, place});
    } catch (const InputError& error) {
      records->answer(row, error);
    }
  }
  job.answer = [records](const Task& task, const Outcome& outcome) {
    records->answer(task, outcome);
  };
  job.finish = [records, respond](const std::exception_ptr& thrown) {
    respond(thrown ? internal_error(thrown) : records->response());
  };
  if (job.tasks.empty()) {
    job.finish(nullptr);
  } else if (!batcher_.submit(std::move(job))) {
    respond(too_busy("too many utterances are waiting"));
  }
}

HttpResponse Service::validate(std::string body) const {
  const auto read = read_items(std::move(body), Limits::body_records);
  if (const auto* refused = std::get_if<HttpResponse>(&read)) {
    return *refused;
  }
  const auto& items = std::get<Items>(read);
  std::vector<std::string> verdicts;
  for (std::size_t found = 0; const Json& item : items.all) {
    Json faults = faults_of(item, validator_);
    if (found += faults.size(); found > Limits::body_faults) {
      return refusal(413, "too_many_faults",
                     fmt::format("the first {} records have {} faults; the limit is {}",
                                 verdicts.size() + 1, found, Limits::body_faults));
    }
    const bool valid = faults.empty();
    verdicts.push_back(print_json({{"valid", valid}, {"faults", std::move(faults)}}));
  }
  return {200, body_of(verdicts, items.is_array)};
}

}  // namespace espalier::server
