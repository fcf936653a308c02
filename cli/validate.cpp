#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <set>

#include "cli/flags.h"
#include "grammar/brackets.h"
#include "io/file.h"
#include "io/json_rows.h"
#include "io/limits.h"
#include "io/quoting.h"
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
  /// All that one row has.
  std::vector<Violation> faults;
  /// Whether it had an input to check values against.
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

/// Writes each fault that `validate` finds as it comes, and then the counts: as text, or as one
/// JSON object.
class Verdicts {
 public:
  explicit Verdicts(bool json) : json_(json) { out_.write(json ? R"({"faults":[)" : ""); }

  void add(const std::string& file, std::size_t line, const Verdict& verdict) {
    const auto& [faults, heard] = verdict;
    ++(faults.empty() ? valid_ : invalid_);
    unheard_ += faults.empty() && !heard ? 1 : 0;
    std::string text;
    std::set<std::string> codes;
    for (const Violation& fault : faults) {
      text += print(file, line, fault);
      Count& count = causes_[fault.code];
      ++count.faults;
      count.rows += codes.insert(fault.code).second ? 1 : 0;
    }
    out_.write(text);
  }

  /// `error` is why the run stopped early, if it did.
  void finish(const std::string& error = "") {
    std::vector<std::pair<std::string, Count>> causes(causes_.begin(), causes_.end());
    std::ranges::stable_sort(causes, std::greater{},
                             [](const auto& cause) { return cause.second.faults; });
    if (json_) {
      Json summary = {{"causes", Json::object()},
                      {"valid", valid_},
                      {"invalid", invalid_},
                      {"valid_without_input", unheard_}};
      for (const auto& [code, count] : causes) {
        summary["causes"][code] = {{"faults", count.faults}, {"lines", count.rows}};
      }
      if (!error.empty()) {
        summary["error"] = error;
      }
      out_.write("]," + print_json(summary).substr(1) + '\n');
      return;
    }
    if (!error.empty() && valid_ + invalid_ == 0) {
      return;
    }
    if (!causes.empty()) {
      out_.write(fmt::format("\n{:>7} {:>7}  cause\n", "faults", "lines"));
    }
    for (const auto& [code, count] : causes) {
      out_.write(fmt::format("{:>7} {:>7}  {}\n", count.faults, count.rows, code));
    }
    out_.write(fmt::format("{} valid, {} invalid\n", valid_, invalid_));
    if (unheard_ > 0) {
      spdlog::info(
          "{} of the valid had no input, so it was not checked that their values were said",
          unheard_);
    }
  }

  bool all_valid() const { return invalid_ == 0; }

 private:
  struct Count {
    std::size_t faults = 0;
    std::size_t rows = 0;
  };

  std::string print(const std::string& file, std::size_t line, const Violation& fault) const {
    if (!json_) {
      return printable(fmt::format("{}:{}: {}{}{} [{}]", file, line, fault.path,
                                   fault.path.empty() ? "" : ": ", fault.message, fault.code)) +
             '\n';
    }
    const Json json = write_fault(fault, {{"file", file}, {"line", line}});
    return (causes_.empty() ? "" : ",") + print_json(json);
  }

  OutputFile out_{"-"};
  bool json_;
  std::map<std::string, Count> causes_;
  std::size_t valid_ = 0;
  std::size_t invalid_ = 0;
  std::size_t unheard_ = 0;
};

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
      verdicts.add(lines.name(), line->number, verdict);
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
