
#include "cli/flags.h"
#include "engine/stream/result_record.h"
#include "io/file.h"
#include "ontology/value_types.h"
#include "records/value_json.h"
#include "values/now.h"

namespace espalier::cli {
namespace {

struct ResolveFlags {
  Paths files;
  std::vector<std::string> texts;
  ValueType type = ValueType::number;
  std::string language = Ontology().language;
  std::optional<std::string> now;
};

void declare_resolve(CLI::App& command, ResolveFlags& flags) {
  command.add_option("files", flags.files, "One value a line; - or nothing reads standard input")
      ->type_name("FILE");
  command.add_option("--text", flags.texts, "A value, read before any file")
      ->allow_extra_args(false);
  std::map<std::string, ValueType> types;
  for (int type = 0; const std::string_view name : type_names) {
    types.emplace(name, static_cast<ValueType>(type++));
  }
  add_choice(command, "--type", flags.type, types, "What each line should be")->required();
  command.add_option("--language", flags.language, "Its code, such as de or zh")
      ->capture_default_str();
  add_now_flag(command, flags.now);
}

std::string answer_line(const InputRow& row, const ResolveFlags& flags, Report& report) try {
  if (row.error) {
    throw InputError(*row.error);
  }
  const std::optional<Resolved> resolved =
      resolve(row.request.text, flags.type, flags.language, flags.now);
  JsonWriter json;
  json.object([&] {
    json.key("input").string(row.request.text);
    json.key("resolved");
    if (resolved) {
      write_resolved(*resolved, json);
    } else {
      json.value(nullptr);
    }
  });
  return std::move(json).take();
} catch (const InputError& error) {
  report.add({Problem::Severity::error, row.place(), error.what()});
  return result_record(row, error);
}

void run_resolve(const ResolveFlags& flags, Invocation& invocation) {
  check_type({flags.type}, flags.language);
  if (flags.now) {
    Now::parse(*flags.now);
  }
  const Paths sources = flags.files.empty() && flags.texts.empty() ? Paths{"-"} : flags.files;
  InputReader reader(sources, {.format = InputFormat::text});
  protect_inputs("-", sources);
  OutputFile out("-");
  const auto answer_all = [&](const std::vector<InputRow>& rows) {
    std::string lines;
    for (const InputRow& row : rows) {
      lines += answer_line(row, flags, invocation.report) + '\n';
    }
    out.write(lines);
    return !rows.empty();
  };
  answer_all(rows_for(flags.texts));
  constexpr std::size_t lines_at_once = 1024;
  while (answer_all(reader.next(lines_at_once))) {
  }
  invocation.report.summarize();
}

}  // namespace

void add_resolve(CLI::App& app, Invocation& invocation) {
  add_command(app, invocation, "resolve", "Read numbers, durations or times, without a model",
              "resolve --type time --text \"half past seven tomorrow\"", declare_resolve,
              run_resolve);
}

}  // namespace espalier::cli
