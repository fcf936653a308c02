#include "cli/flags.h"
#include "cli/verdicts.h"
#include "grammar/brackets.h"
#include "io/json_rows.h"
#include "io/limits.h"
#include "records/record_check.h"

namespace espalier::cli {
namespace {

struct ValidateFlags {
  Paths files = {"-"};
  OntologyFlags ontology;
  std::optional<Notation> notation;
  bool json = false;
  bool row_options = true;
};

void declare_validate(CLI::App& command, ValidateFlags& flags) {
  command
      .add_option("files", flags.files,
                  "Records, tool calls or bracket notation; - or nothing reads standard input")
      ->type_name("FILE");
  flags.ontology.declare(command, "--ontology");
  add_choice(command, "--input-format", flags.notation,
             std::map<std::string, Notation>{{"records", Notation::records},
                                             {"brackets", Notation::brackets},
                                             {"tools", Notation::tools}},
             "By default, each file's first line that is plainly one of them tells");
  add_row_options_flag(command, flags.row_options);
  command.add_flag("--json", flags.json, "Print the faults and the counts as one JSON object");
}

struct Verdict {
  std::vector<Violation> faults;
  bool heard = false;
};

Verdict judge(const Line& line, std::optional<Notation> notation, const Validator& validator,
              bool row_options) try {
  line.check();
  if (!notation) {
    return {{{"unknown_notation",
              "this is not plainly a record, tool calls or bracket notation; "
              "--input-format says which to read"}}};
  }
  if (notation == Notation::brackets) {
    return {validator.check(parse_brackets(line.text), std::nullopt)};
  }
  const bool tools = notation == Notation::tools;
  const Json row = tools ? parse_json(line.text) : parse_object(line.text);
  return {(tools ? check_tools_row : check_record)(
              row, row_options ? validator_for(row, validator) : validator),
          row.contains("input") && row["input"].is_string()};
} catch (const InputError& error) {
  return {{{error.code(), with_flag_hint(error).what()}}};
}

void check_file(const std::filesystem::path& path, const ValidateFlags& flags,
                const Validator& validator, Verdicts& verdicts) {
  std::optional<Notation> notation = flags.notation;
  LineReader lines(path, Limits::line_bytes);
  for (std::optional<JsonRows> rows;;) {
    notation = notation ? notation : notation_of(lines);
    if (!rows && notation && notation != Notation::brackets) {
      rows.emplace(rows_in(lines, *notation));
    }
    const std::optional<Line> line = rows ? rows->next() : lines.next();
    if (!line) {
      return;
    }
    if (!line->blank() && !is_code_fence(line->text)) {
      const Verdict verdict = judge(*line, notation, validator, flags.row_options);
      verdicts.add(lines.name(), line->number, verdict.faults, verdict.heard);
    }
  }
}

void run_validate(const ValidateFlags& flags, Invocation& invocation) {
  protect_inputs("-", flags.files);
  const Validator validator(flags.ontology.load());
  Verdicts verdicts(flags.json);
  try {
    for (const std::filesystem::path& path : flags.files) {
      check_file(path, flags, validator, verdicts);
    }
  } catch (const Error& error) {
    verdicts.finish(error.what());
    throw;
  }
  verdicts.finish();
  if (!verdicts.all_valid()) {
    invocation.report.fail();
  }
}

}  // namespace

void add_validate(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "validate", "Check anyone's frames against an ontology",
              "validate examples/car/dev.jsonl --ontology examples/car/car.onto", declare_validate,
              run_validate);
}

}  // namespace espalier::cli
