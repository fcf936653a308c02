#include "cli/flags.h"
#include "corpus/induce.h"
#include "engine/model_info.h"
#include "ontology/file.h"
#include "ontology/summary.h"

namespace espalier::cli {
namespace {

using Path = std::filesystem::path;

void declare_induce(CLI::App& command, DataFlags& flags) {
  flags.declare(command);
}

void run_induce(const DataFlags& flags, Invocation& invocation) {
  OutputFile("-").write(induce(flags.read(invocation.report)).print());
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

}  // namespace

void add_ontology(CLI::App& app, Invocation& invocation) {
  CLI::App& group =
      *app.add_subcommand("ontology", "Induce, check or show an ontology")->require_subcommand(1);
  group.footer("Example:\n  espalier ontology show > assistant.onto");
  add_command(group, invocation, "induce", "Print the ontology that labelled data implies",
              "ontology induce examples/car/train.jsonl > induced.onto", declare_induce,
              run_induce);
  add_command(group, invocation, "check", "Check an .onto file",
              "ontology check examples/car/car.onto", declare_check, run_check);
  add_command(group, invocation, "show", "Print a model's ontology",
              "ontology show --model car.safetensors", add_model_flag, run_show);
}

}  // namespace espalier::cli
