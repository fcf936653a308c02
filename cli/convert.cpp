#include "cli/flags.h"
#include "io/file.h"
#include "records/record_json.h"

namespace espalier::cli {
namespace {

void declare_convert(CLI::App& command, DataFlags& flags) {
  flags.declare(command);
}

void run_convert(const DataFlags& flags, Invocation& invocation) {
  protect_inputs("-", flags.files);
  OutputFile out("-");
  for (const Record& record : flags.read(invocation.report).records) {
    out.write(print_json(write_record(record)) + '\n');
  }
}

}  // namespace

void add_convert(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "convert", "Print labelled data as records",
              "convert weather_train.tsv > weather.jsonl", declare_convert, run_convert);
}

}  // namespace espalier::cli
