#include <format>
#include <regex>

#include "cli/flags.h"
#include "corpus/record_json.h"
#include "engine/model_info.h"
#include "grammar/brackets.h"
#include "grammar/validator.h"
#include "ontology/file.h"
#include "ontology/limits.h"
#include "ontology/names.h"
#include "text/lines.h"

namespace espalier::cli {
namespace {

enum class Notation { records, brackets };

struct Flags {
  Paths files = {"-"};
  std::filesystem::path ontology;
  std::filesystem::path model;
  std::optional<Notation> notation;
};

void declare(CLI::App& command, Flags& flags) {
  command
      .add_option("files", flags.files,
                  "Records or bracket notation; - or nothing reads standard input")
      ->type_name("FILE");
  CLI::Option* ontology =
      command.add_option("--ontology", flags.ontology, "The ontology to check against")
          ->type_name("FILE");
  add_model_option(command, "--model", flags.model,
                   "Use this model's ontology; with neither flag, the bundled model's")
      ->excludes(ontology);
  add_choice(command, "--input-format", flags.notation,
             std::map<std::string, Notation>{{"records", Notation::records},
                                             {"brackets", Notation::brackets}},
             "By default, each file's first line tells");
}

/// Both notations open with a brace, but only JSON goes on with a quoted key and a colon.
Notation notation_of(const std::string& first_line) {
  static const std::regex json_start(R"(^\s*\{\s*"[^"]*"\s*:)");
  return std::regex_search(first_line.substr(0, 200), json_start) ? Notation::records
                                                                  : Notation::brackets;
}

/// Of the record's frame, and of its rejected and alternative ones.
std::vector<Violation> check_record(const Json& record, const Validator& validator) {
  if (is_error_record(record)) {
    return {
        {"error_record", "this line was not parsed: " + printable(text_member(record, "error"))}};
  }
  std::vector<const Json*> readings = {&record};
  if (record.contains("rejected")) {
    readings.push_back(&record["rejected"]);
  }
  if (record.contains("alternatives")) {
    for (const Json& alternative : member(record, "alternatives", Json::value_t::array)) {
      readings.push_back(&alternative);
    }
  }
  std::vector<Violation> found;
  for (const Json* reading : readings) {
    std::ranges::move(validator.check(read_semantics(*reading), text_member(record, "input")),
                      std::back_inserter(found));
  }
  return found;
}

std::vector<Violation> check_line(const Line& line, Notation notation, const Validator& validator) {
  try {
    line.check();
    return notation == Notation::records ? check_record(parse_object(line.text), validator)
                                         : validator.check(parse_brackets(line.text), std::nullopt);
  } catch (const InputError& error) {
    return {{error.code(), error.what()}};
  }
}

void run(const Flags& flags, Invocation& invocation) {
  const std::filesystem::path model = flags.model.empty() ? Parser::bundled_model() : flags.model;
  const Validator validator(flags.ontology.empty()
                                ? ModelInfo::read(TensorFile::load(model)).ontology
                                : load_ontology(flags.ontology));
  OutputFile out("-");
  std::size_t total = 0;
  std::size_t invalid = 0;
  for (const std::filesystem::path& path : flags.files) {
    std::optional<Notation> notation = flags.notation;
    for (LineReader lines(path, limits::line_bytes);
         const std::optional<Line> line = lines.next();) {
      if (line->blank()) {
        continue;
      }
      notation = notation ? *notation : notation_of(line->text);
      const std::vector<Violation> violations = check_line(*line, *notation, validator);
      for (const Violation& violation : violations) {
        out.write(std::format("{}:{}: {} [{}]\n", printable(lines.name()), line->number,
                              violation.message, violation.code));
      }
      ++total;
      invalid += violations.empty() ? 0 : 1;
    }
  }
  out.write(std::format("{} valid, {} invalid\n", total - invalid, invalid));
  if (invalid > 0) {
    invocation.report.fail();
  }
}

}  // namespace

void add_validate(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "validate", "Check frames against an ontology",
              "validate examples/car/dev.jsonl --ontology examples/car/car.onto", declare, run);
}

}  // namespace espalier::cli
