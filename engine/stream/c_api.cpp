#include "espalier/c_api.h"

#include <fmt/format.h>
#include <array>
#include <cstdio>
#include <cstring>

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

espalier_status parse(const RecordParser& parser, std::span<const std::string> texts,
                      char*& records) {
  espalier_status status = ESPALIER_OK;
  std::string lines;
  for (std::size_t index = 0; const Outcome& outcome : parser.parser().parse_batch(texts)) {
    lines += print_json(parser.record({.input = texts[index], .line = index + 1}, outcome)) + '\n';
    if (std::holds_alternative<InputError>(outcome)) {
      status = ESPALIER_SOME_FAILED;
    }
    ++index;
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
    *parser = new espalier_parser{RecordParser::open(file, parse_options(as_json(options)))};
    return ESPALIER_OK;
  });
}

espalier_status espalier_parse(const espalier_parser* parser, const char* const* texts,
                               size_t count, const char* options, char** records) {
  return guarded([&] {
    *given(records, "records") = nullptr;
    std::vector<std::string> copies;
    copies.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
      copies.emplace_back(given(given(texts, "texts")[index], "one of the texts"));
    }
    return parse(given(parser, "parser")->records.with(as_json(options)), copies, *records);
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
