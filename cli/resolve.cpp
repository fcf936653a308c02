#include <fmt/format.h>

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

Json answer_line(const Request& request, const ResolveFlags& flags, Report& report) try {
  if (request.error) {
    throw InputError(*request.error);
  }
  const std::optional<Resolved> resolved =
      resolve(request.input, flags.type, flags.language, flags.now);
  return {{"input", request.input}, {"resolved", resolved ? write_resolved(*resolved) : Json()}};
} catch (const InputError& error) {
  report.add(
      {Problem::Severity::error, fmt::format("{}:{}", request.source, request.line), error.what()});
  return result_record(request, error, /*with_alternatives=*/false);
}

void run_resolve(const ResolveFlags& flags, Invocation& invocation) {
  check_type({flags.type}, flags.language);
  if (flags.now) {
    Now::parse(*flags.now);
  }
  const Paths sources = flags.files.empty() && flags.texts.empty() ? Paths{"-"} : flags.files;
  RequestReader reader(sources, {.format = RequestFormat::text});
  protect_inputs("-", sources);
  OutputFile out("-");
  const auto answer_all = [&](const std::vector<Request>& requests) {
    std::string lines;
    for (const Request& request : requests) {
      lines += print_json(answer_line(request, flags, invocation.report)) + '\n';
    }
    out.write(lines);
    return !requests.empty();
  };
  answer_all(requests_for(flags.texts));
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
