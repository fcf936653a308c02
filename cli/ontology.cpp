#include <spdlog/spdlog.h>

#include "cli/flags.h"
#include "corpus/induce.h"
#include "grammar/export/exports.h"
#include "io/file.h"
#include "model/model_info.h"
#include "ontology/summary.h"

namespace espalier::cli {
namespace {

using Path = std::filesystem::path;

void declare_induce(CLI::App& command, DataFlags& flags) {
  flags.declare(command);
}

void run_induce(const DataFlags& flags, Invocation& invocation) {
  const Corpus corpus = flags.read(invocation.report);
  OutputFile("-").write(induce(corpus.records, corpus.entities).print());
}

void declare_check(CLI::App& command, Path& file) {
  command.add_option("file", file, "An .onto file")->required()->type_name("FILE");
}

void run_check(const Path& file, Invocation& /*invocation*/) {
  OutputFile("-").write("valid: " + summarize(load_ontology(file)) + '\n');
}

void run_show(const Path& model, Invocation& /*invocation*/) {
  OutputFile("-").write(ModelInfo::read(TensorFile::load(model)).ontology.print());
}

struct ExportFlags {
  OntologyFlags ontology;
  Export (*write)(const Ontology&) = nullptr;
};

void declare_export(CLI::App& command, ExportFlags& flags) {
  flags.ontology.declare(command, "file");
  add_choice(command, "--to", flags.write,
             std::map<std::string, decltype(flags.write)>{
                 {"json-schema", to_json_schema}, {"gbnf", to_gbnf}, {"tools", to_tools}},
             "JSON Schema of a record, GBNF of bracket notation, or a function for each intent")
      ->required();
}

void run_export(const ExportFlags& flags, Invocation& /*invocation*/) {
  const Export result = flags.write(flags.ontology.load());
  for (const std::string& pattern : result.lost_patterns) {
    spdlog::warn("the pattern /{}/ cannot be carried over, so its slot takes any text", pattern);
  }
  OutputFile("-").write(result.text);
}

}  // namespace

void add_ontology(CLI::App& app, Invocation& invocation) {
  CLI::App& group = *app.add_subcommand("ontology", "Induce, check, show or export an ontology")
                         ->require_subcommand(1);
  group.footer("Example:\n  espalier ontology show > assistant.onto");
  add_command(group, invocation, "induce", "Print the ontology that labelled data implies",
              "ontology induce examples/car/train.jsonl > induced.onto", declare_induce,
              run_induce);
  add_command(group, invocation, "check", "Check an .onto file",
              "ontology check examples/car/car.onto", declare_check, run_check);
  add_command(group, invocation, "show", "Print a model's ontology",
              "ontology show --model car.safetensors", add_model_flag, run_show);
  add_command(group, invocation, "export", "Print an ontology as a constraint for a language model",
              "ontology export --to json-schema examples/car/car.onto", declare_export, run_export);
}

}  // namespace espalier::cli
