// The compiled half of the Python package. Options and records to check come as JSON text, so that
// they are read as C's and the server's are.

#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "engine/stream/pipeline.h"
#include "engine/stream/record_parser.h"
#include "records/record_check.h"

namespace nb = nanobind;

namespace espalier {
namespace {

nb::object own(PyObject* made) {
  if (made == nullptr) {
    nb::raise_python_error();
  }
  return nb::steal(made);
}

nb::object to_python(std::string_view json) {
  return nb::module_::import_("json").attr("loads")(json);
}

/// A lone surrogate comes through as bytes that are not UTF-8, and so fails only its own text.
std::vector<InputRow> rows_for(const nb::iterable& texts) {
  std::vector<InputRow> rows;
  for (const nb::handle text : texts) {
    if (!nb::isinstance<nb::str>(text)) {
      const std::string message =
          fmt::format("texts[{}] must be a str, not {}", rows.size(), nb::inst_name(text).c_str());
      throw nb::type_error(message.c_str());
    }
    const nb::bytes bytes(own(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogatepass")));
    rows.push_back({.request = {{bytes.c_str(), bytes.size()}}, .line = rows.size() + 1});
  }
  return rows;
}

/// As JSON, by the places of the texts that have any.
using OwnOptions = std::map<std::size_t, std::string>;

/// Moves out up to `count` of `rows`, and fewer if they are long, so that Ctrl-C is soon heard.
std::vector<InputRow> take(std::span<InputRow>& rows, const OwnOptions& options,
                           std::size_t count) {
  constexpr std::size_t usual_bytes = 64;
  // A list's bytes cost about so many times less than a text's.
  constexpr std::size_t option_bytes_per_byte = 16;
  std::vector<InputRow> chunk;
  for (std::size_t bytes = 0; !rows.empty() && chunk.size() < count && bytes < count * usual_bytes;
       rows = rows.subspan(1)) {
    InputRow& row = chunk.emplace_back(std::move(rows.front()));
    bytes += row.request.text.size();
    if (const auto found = options.find(row.line - 1); found != options.end()) {
      set_options(row, found->second);
      bytes += found->second.size() / option_bytes_per_byte;
    }
  }
  return chunk;
}

void raise_any_signal() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) {
    nb::raise_python_error();
  }
}

/// Streams `rows` into `records`, holding the GIL only to add a chunk's and to notice Ctrl-C.
void parse_into(nb::list& records, const RecordParser& parser, std::span<InputRow> rows,
                const OwnOptions& own_options, int threads) {
  const std::size_t chunk_size = chunk_lines(parser.engine());
  const std::size_t count = rows.size();
  const Stages stages{
      .read =
          [&](bool /*may_wait*/) {
            if (!rows.empty() && rows.size() < count) {
              raise_any_signal();
            }
            return take(rows, own_options, chunk_size);
          },
      .print = [&](const InputRow& row,
                   const Outcome& outcome) { return parser.record(row, outcome) + ','; },
      .write =
          [&](const Chunk& chunk) {
            std::string array = '[' + chunk.text;
            array.back() = ']';
            const nb::gil_scoped_acquire gil;
            records.extend(to_python(array));
          },
  };
  // Waking a thread costs more than it saves on a few texts.
  constexpr int texts_for_a_thread = 4;
  const int useful = std::max(1, static_cast<int>(count / texts_for_a_thread));
  parse_stream(parser.engine(), stages, std::min(threads, useful));
}

nb::list parse(const RecordParser& parser, const nb::iterable& texts, std::string_view options,
               const OwnOptions& own_options, std::optional<int> threads) {
  std::vector<InputRow> rows = rows_for(texts);
  nb::list records;
  {
    const nb::gil_scoped_release no_gil;
    parse_into(records, parser.with(options), rows, own_options,
               threads.value_or(available_threads()));
  }
  return records;
}

nb::object validate(const Validator& validator, std::string_view json) {
  Json faults = Json::array();
  {
    const nb::gil_scoped_release no_gil;
    try {
      faults = faults_of(parse_json(json), validator);
    } catch (const InputError& error) {
      faults.push_back(write_fault({error.code(), error.what()}));
    }
  }
  return to_python(print_json(faults));
}

RecordParser open_parser(const std::optional<std::filesystem::path>& model,
                         std::string_view options, const Validator* narrowed) {
  return RecordParser::open(
      model.value_or(Parser::bundled_model()), options,
      {.ontology = narrowed == nullptr ? std::nullopt : std::optional(narrowed->ontology())});
}

void define(nb::module_& module) {
  using namespace nb::literals;
  using NoGil = nb::call_guard<nb::gil_scoped_release>;

  const nb::exception<Error> error(module, "Error");
  const nb::exception<OntologyError> ontology_error(module, "OntologyError", error);
  const nb::exception<ModelError> model_error(module, "ModelError", error);
  const nb::exception<PluginError> plugin_error(module, "PluginError", error);

  nb::module_::import_("os").attr("register_at_fork")("before"_a =
                                                          nb::cpp_function(stop_idle_threads));

  nb::class_<Validator>(module, "Ontology")
      .def_static(
          "parse", [](std::string_view text) { return Validator(Ontology::parse(text)); }, NoGil())
      .def_static(
          "load", [](const std::filesystem::path& path) { return Validator(Ontology::load(path)); },
          NoGil())
      .def("print", [](const Validator& validator) { return validator.ontology().print(); })
      .def("validate", validate);

  nb::class_<RecordParser>(module, "Parser")
      .def_static("open", open_parser, "model"_a.none(), "options"_a, "ontology"_a.none(), NoGil())
      .def("parse", parse, "texts"_a, "options"_a, "own_options"_a, "threads"_a.none())
      .def(
          "ontology",
          [](const RecordParser& parser) {
            return Validator(parser.engine().ontology(), EmptyLists::allowed,
                             parser.engine().model_ontology());
          },
          NoGil());
}

}  // namespace
}  // namespace espalier

NB_MODULE(_native, module) {
  espalier::define(module);
}
