#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "cli/flags.h"
#include "cli/formats.h"
#include "engine/stream/pipeline.h"
#include "engine/stream/result_record.h"
#include "grammar/brackets.h"
#include "grammar/each_slot.h"
#include "io/file.h"
#include "io/limits.h"
#include "io/quoting.h"
#include "records/tool_calls.h"

namespace espalier::cli {
namespace {

enum class OutputFormat { jsonl, tree, brackets, tools };

struct ParseFlags {
  Paths files;
  std::vector<std::string> texts;
  InputLayout layout;
  std::optional<OutputFormat> format;
  std::filesystem::path out = "-";
  ParserFlags parser;
};

void declare_parse(CLI::App& command, ParseFlags& flags) {
  using enum OutputFormat;
  command
      .add_option("files", flags.files, "Text, JSON, CSV or TSV; - or nothing reads standard input")
      ->type_name("FILE");
  command.add_option("--text", flags.texts, "An utterance, parsed before any file")
      ->allow_extra_args(false);
  const std::map<std::string, InputFormat> layouts = {{"text", InputFormat::text},
                                                      {"jsonl", InputFormat::jsonl},
                                                      {"csv", InputFormat::table},
                                                      {"tsv", InputFormat::table}};
  add_choice(command, "--input-format", flags.layout.format, layouts,
             "By default, the extension or the first line tells");
  command
      .add_option("--column", flags.layout.column,
                  "The column or JSON key that has the utterance; by default, input")
      ->type_name("NAME");
  add_choice(command, "--format", flags.format,
             std::map<std::string, OutputFormat>{
                 {"jsonl", jsonl}, {"tree", tree}, {"brackets", brackets}, {"tools", tools}},
             "By default, tree on a terminal and jsonl elsewhere");
  command.add_option("-o,--output", flags.out, "Write here rather than to standard output")
      ->type_name("FILE");
  command
      .add_option("--n-best", flags.parser.options.n_best, "Give up to this many different frames")
      ->check(CLI::Range(1, Limits::beam));
  add_row_options_flag(command, flags.layout.row_options);
  flags.parser.declare(command);
}

/// Why the line has no answer. A call or a bracket cannot say that it is in doubt, or incomplete.
std::optional<InputError> error_of(const Outcome& outcome, OutputFormat format) {
  if (const auto* error = std::get_if<InputError>(&outcome)) {
    return with_flag_hint(*error);
  }
  if (format == OutputFormat::jsonl || format == OutputFormat::tree) {
    return std::nullopt;
  }
  const auto& parse = std::get<Parse>(outcome);
  if (parse.truncated) {
    return InputError("truncated_frame",
                      fmt::format("a limit ended the frame after {} of its intents, and only "
                                  "--format jsonl or tree can say so",
                                  parse.frame.intent_count()));
  }
  std::optional<InputError> doubt;
  for_each_slot(parse.frame, [&](const Domain&, const Intent&, const Slot& slot) {
    if (!doubt && !slot.candidates.empty()) {
      doubt.emplace("ambiguous_value",
                    fmt::format("slot {}: {} could mean any of {} entries, which only --format "
                                "jsonl or tree can list",
                                quote(slot.name), quote(slot.raw.value_or(slot.value)),
                                slot.candidates.size()));
    }
  });
  return doubt;
}

std::string print(const InputRow& row, const Outcome& outcome, OutputFormat format, int n_best,
                  const Ontology* of_calls) {
  const bool is_json = format == OutputFormat::jsonl || format == OutputFormat::tools;
  if (const std::optional<InputError> error = error_of(outcome, format)) {
    return is_json
               ? result_record(row, *error) + '\n'
               : fmt::format("error: {}:{}: {}\n", printable(row.source), row.line, error->what());
  }
  const auto& parse = std::get<Parse>(outcome);
  if (is_json) {
    return (of_calls != nullptr ? print_json(write_tool_calls(parse.frame, *of_calls))
                                : result_record(row, outcome, n_best)) +
           '\n';
  }
  return format == OutputFormat::tree ? draw_tree(row.request.text, parse)
                                      : print_brackets(parse.frame) + '\n';
}

void report_problems(const Chunk& chunk, OutputFormat format, Report& report) {
  for (std::size_t index = 0; const InputRow& row : chunk.rows) {
    if (!row.warning.empty()) {
      report.add({Problem::Severity::warning, row.place(), row.warning});
    }
    if (const std::optional<InputError> error = error_of(chunk.outcomes[index++], format)) {
      report.add({Problem::Severity::error, row.place(), error->what()});
    }
  }
}

void run_parse(const ParseFlags& flags, Invocation& invocation) {
  if (flags.parser.options.n_best > 1 &&
      (flags.format == OutputFormat::brackets || flags.format == OutputFormat::tools)) {
    throw Error(
        "--format brackets and tools hold one frame a line; use jsonl or tree with --n-best");
  }
  const bool from_stdin = flags.files.empty() && flags.texts.empty();
  const Paths sources = from_stdin ? Paths{"-"} : flags.files;
  InputReader reader(sources, flags.layout);
  protect_inputs(flags.out, sources);
  protect_inputs(flags.out, {flags.parser.model, flags.parser.ontology});
  protect_inputs(flags.out, invocation.plugins);
  OutputFile out(flags.out);
  const OutputFormat format =
      flags.format.value_or(out.is_terminal() ? OutputFormat::tree : OutputFormat::jsonl);
  const Engine engine = Engine::load(flags.parser.model, flags.parser.all_options(invocation));
  if (from_stdin && isatty(STDIN_FILENO) != 0) {
    spdlog::info("type one utterance a line, and Ctrl-D to end");
  }

  const Ontology* const of_calls = format == OutputFormat::tools ? &engine.ontology() : nullptr;
  std::vector<InputRow> given = rows_for(flags.texts);
  const std::size_t chunk_size = chunk_lines(engine);
  const Stages stages{
      .read =
          [&](bool may_wait) {
            return given.empty() ? reader.next(chunk_size, may_wait) : std::exchange(given, {});
          },
      .print =
          [&](const InputRow& row, const Outcome& outcome) {
            return print(row, outcome, format, flags.parser.options.n_best, of_calls);
          },
      .write =
          [&](const Chunk& chunk) {
            out.write(chunk.text);
            report_problems(chunk, format, invocation.report);
          },
  };
  parse_stream(engine, stages, flags.parser.threads);
  out.commit();
  log_device("parsed on " + engine.devices().describe());
  invocation.report.summarize();
}

}  // namespace

void add_parse(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "parse", "Parse utterances, one a line",
              "parse --text \"set an alarm for 7 am and play some jazz\"", declare_parse,
              run_parse);
}

}  // namespace espalier::cli
