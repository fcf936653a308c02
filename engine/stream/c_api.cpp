#include "espalier/c_api.h"

#include <fmt/format.h>
#include <array>
#include <cstdio>
#include <cstring>

#include "engine/stream/pipeline.h"
#include "engine/stream/record_parser.h"

// NOLINTNEXTLINE(readability-identifier-naming)
struct espalier_parser {
  espalier::RecordParser records;
};

namespace espalier {
namespace {

/// Of a fixed size, so that there is room to say that memory has run out.
thread_local std::array<char, 4096> last_error = {};

espalier_status failure(const char* cause) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", cause);
  return ESPALIER_ERROR;
}

espalier_status guarded(const auto& call) noexcept try {
  return call();
} catch (const std::bad_alloc&) {
  return failure("there is not enough memory");
} catch (const std::exception& error) {
  return failure(error.what());
} catch (...) {
  return failure("something threw what is not a std::exception");
}

template <typename Pointee>
Pointee* given(Pointee* pointer, const char* name) {
  if (pointer == nullptr) {
    throw Error(fmt::format("{} is NULL", name));
  }
  return pointer;
}

const char* as_json(const char* options) {
  return options == nullptr ? "null" : options;
}

std::vector<InputRow> rows_for(const char* const* texts, std::size_t count) {
  std::vector<InputRow> rows;
  rows.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    rows.push_back(
        {.request = {given(given(texts, "texts")[index], "one of the texts")}, .line = index + 1});
  }
  return rows;
}

espalier_status parse(const RecordParser& parser, std::vector<InputRow> rows, char*& records) {
  espalier_status status = ESPALIER_OK;
  std::string lines;
  for (auto row = rows.begin();
       const Outcome& outcome : parse_rows(parser.engine(), rows, Workers::caller)) {
    lines += parser.record(*row++, outcome) + '\n';
    if (std::holds_alternative<InputError>(outcome)) {
      status = ESPALIER_SOME_FAILED;
    }
  }
  records = new char[lines.size() + 1];
  std::memcpy(records, lines.c_str(), lines.size() + 1);
  return status;
}

}  // namespace
}  // namespace espalier

using namespace espalier;

espalier_status espalier_open(const char* model, const char* options, espalier_parser** parser) {
  return guarded([&] {
    *given(parser, "parser") = nullptr;
    const std::filesystem::path file = model == nullptr ? Parser::bundled_model() : model;
    *parser = new espalier_parser{RecordParser::open(file, as_json(options))};
    return ESPALIER_OK;
  });
}

espalier_status espalier_parse(const espalier_parser* parser, const char* const* texts,
                               size_t count, const char* options, char** records) {
  return guarded([&] {
    *given(records, "records") = nullptr;
    return parse(given(parser, "parser")->records.with(as_json(options)), rows_for(texts, count),
                 *records);
  });
}

espalier_status espalier_parse_each(const espalier_parser* parser, const char* const* texts,
                                    size_t count, const char* const* options, char** records) {
  return guarded([&] {
    *given(records, "records") = nullptr;
    std::vector<InputRow> rows = rows_for(texts, count);
    for (InputRow& row : rows) {
      set_options(row, as_json(given(options, "options")[row.line - 1]));
    }
    return parse(given(parser, "parser")->records, std::move(rows), *records);
  });
}

const char* espalier_last_error() {
  return last_error.data();
}

void espalier_free(char* records) {
  delete[] records;
}

void espalier_close(espalier_parser* parser) {
  delete parser;
}
