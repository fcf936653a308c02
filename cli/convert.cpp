#include <map>

#include "cli/flags.h"
#include "corpus/distinct.h"
#include "io/file.h"
#include "records/record_json.h"

namespace espalier::cli {
namespace {

struct ConvertFlags {
  DataFlags data;
  int template_rows = DataFlags::default_rows_each;
  bool distinct = false;
  Nested nested = Nested::keep;
};

void declare_convert(CLI::App& command, ConvertFlags& flags) {
  flags.data.declare(command);
  command.add_option("--template-rows", flags.template_rows, "Rows to draw from each template")
      ->check(CLI::Range(1, 10'000))
      ->capture_default_str();
  command.add_flag("--distinct", flags.distinct,
                   "Cut rows that join known requests, and print each request once");
  add_nested_option(command, flags.nested);
}

/// No split loses a row to another, or is cut by what another has.
std::vector<Record> distinct_in_each_split(std::vector<Record> rows) {
  std::map<std::optional<Split>, std::vector<Record>> splits;
  for (Record& row : rows) {
    splits[row.split].push_back(std::move(row));
  }
  std::vector<Record> distinct;
  for (auto& [split, own] : splits) {
    std::ranges::move(distinct_requests(std::move(own)), std::back_inserter(distinct));
  }
  return distinct;
}

void run_convert(const ConvertFlags& flags, Invocation& invocation) {
  protect_inputs("-", flags.data.files);
  OutputFile out("-");
  std::vector<Record> rows = flags.data.read_rows(invocation.report, flags.template_rows);
  if (flags.distinct) {
    rows = distinct_in_each_split(std::move(rows));
  }
  for (Record& record : rows) {
    record.frame = with_nested(flags.nested, std::move(record.frame));
    out.write(print_json(write_record(record)) + '\n');
  }
}

}  // namespace

void add_convert(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "convert", "Print labelled data as records",
              "convert weather_train.tsv > weather.jsonl", declare_convert, run_convert);
}

}  // namespace espalier::cli
