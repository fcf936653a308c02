#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <vector>

#include "cli/report.h"

namespace espalier::cli {

/// What every command shares.
struct Invocation {
  std::vector<std::filesystem::path> plugins;
  Report report;
};

// Each adds one command to `app`. A command throws when the call or a whole file is unusable.
void add_parse(CLI::App& app, Invocation& invocation);
void add_serve(CLI::App& app, Invocation& invocation);
void add_validate(CLI::App& app, Invocation& invocation);
void add_resolve(CLI::App& app, Invocation& invocation);
void add_train(CLI::App& app, Invocation& invocation);
void add_eval(CLI::App& app, Invocation& invocation);
void add_convert(CLI::App& app, Invocation& invocation);
void add_ontology(CLI::App& app, Invocation& invocation);
void add_plugins(CLI::App& app, Invocation& invocation);
void add_info(CLI::App& app, Invocation& invocation);

}  // namespace espalier::cli
