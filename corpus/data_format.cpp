#include "corpus/formats.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "corpus/folders.h"
#include "corpus/formats/bio.h"
#include "corpus/formats/hassil.h"
#include "corpus/formats/inline_rows.h"
#include "corpus/formats/readers.h"
#include "io/json_rows.h"
#include "io/unicode.h"

namespace espalier {
namespace {

bool begins_json(std::string_view head) {
  return head.starts_with('{') || head.starts_with('[');
}

/// The exports that a key of their own gives away.
std::optional<DataFormat> format_of_export(std::string_view head, const std::string& source) {
  const auto has_key = [&](const char* key) { return mentions_key(head, key); };
  if (has_key("semantics")) {
    return std::nullopt;
  }
  if (has_key("rasa_nlu_data")) {
    return DataFormat::rasa_json;
  }
  const bool batch_test = (head.starts_with('[') || has_key("LabeledTestSetUtterances")) &&
                          has_key("text") && has_key("intent") && has_key("entities") &&
                          !has_key("start");
  if (has_key("luis_schema_version") || has_key("startPos") || batch_test) {
    return DataFormat::luis;
  }
  if (has_key("interactionModel") || has_key("languageModel")) {
    return DataFormat::alexa;
  }
  if (has_key("projectKind")) {
    throw Error(source +
                " is a project of Azure's CLU, which cannot be read; only LUIS's JSON can");
  }
  if (has_key("isTemplate") || has_key("trainingPhrases") || has_key("webhookUsed")) {
    throw Error(source + " is part of a Dialogflow agent; name the folder that has its agent.json");
  }
  return std::nullopt;
}

std::optional<DataFormat> format_of_json(std::string_view head, const std::string& source) {
  const auto has_key = [&](const char* key) { return mentions_key(head, key); };
  if (looks_like_clinc(head)) {
    return DataFormat::clinc;
  }
  if (has_key("annot_utt") && has_key("semantics")) {
    throw Error(
        source +
        R"( has both "semantics" and "annot_utt"; say which to read with --input-format records or massive)");
  }
  if (has_key("semantics")) {
    return has_key("query") && !has_key("input") ? DataFormat::mac_slu : DataFormat::records;
  }
  if (has_key("annot_utt")) {
    return DataFormat::massive;
  }
  if ((has_key("utterances") && has_key("data")) || has_key("automatically_extensible")) {
    return DataFormat::snips;
  }
  const bool may_be_records = has_key("input") || RE2::FullMatch(head, R"((\[\s*\])?\s*)");
  return may_be_records ? std::optional(DataFormat::records) : std::nullopt;
}

std::optional<DataFormat> format_of_text(std::string_view head, const std::string& source,
                                         bool has_columns) {
  static const RE2 yaml_key(R"((?m)^(nlu|version)\s*:)");
  const std::string_view first_line = head.substr(0, head.find_first_of("\r\n"));
  if (RE2::PartialMatch(head, yaml_key)) {
    return DataFormat::rasa;
  }
  if (looks_like_rasa_markdown(head)) {
    return DataFormat::rasa_markdown;
  }
  if (looks_like_conll(head)) {
    return DataFormat::conll;
  }
  if (has_columns || is_intent_header(first_line) || squeeze(source).ends_with(".csv")) {
    return DataFormat::table;
  }
  if (has_top_parses(head)) {
    return looks_like_first_top(head) ? DataFormat::top : DataFormat::topv2;
  }
  if (looks_like_inline_rows(head)) {
    return DataFormat::inline_rows;
  }
  // A table's own message then says which columns it lacks.
  return squeeze(source).ends_with(".tsv") && !head.empty() ? DataFormat::table
                                                            : format_of_json(head, source);
}

[[noreturn]] void refuse_unknown_format(LineReader& lines) {
  if (lines.peek().starts_with("PK\3\4")) {
    throw Error(lines.name() +
                " is a ZIP archive. Unpack an agent's export and name its folder, or save a "
                "spreadsheet such as .xlsx as CSV");
  }
  if (lines.name().ends_with(".lu")) {
    throw Error(lines.name() + " is in LUIS's .lu format, which cannot be read; export it as JSON");
  }
  lines.rest();  // Another encoding, or a size past the limit, may be the cause.
  throw Error(
      fmt::format("{} is in none of the formats of labelled data: {}. If it is in one, name "
                  "that with --input-format, to see what is wrong",
                  lines.name(), format_names()));
}

}  // namespace

DataFormat format_of(LineReader& lines, bool has_columns) {
  std::string_view head = lines.peek();
  head.remove_prefix(skip_white_space(head, 0));
  const bool tagged = is_tagged_word(head.substr(0, head.find_first_of("\r\n")));
  std::optional<DataFormat> format;
  if (const auto exported =
          begins_json(head) ? format_of_export(head, lines.name()) : std::nullopt) {
    format = exported;
  } else if (looks_like_snips_yaml(head)) {
    format = DataFormat::snips_yaml;
  } else if (looks_like_hassil(head) && !tagged) {
    format = DataFormat::hassil;
  } else if (has_yaml_name(lines.name())) {
    format = DataFormat::rasa;
  } else if (tagged) {
    format = DataFormat::bio;
  } else {
    format = begins_json(head) ? format_of_json(head, lines.name())
                               : format_of_text(head, lines.name(), has_columns);
  }
  if (!format) {
    refuse_unknown_format(lines);
  }
  return *format;
}

std::optional<DataFormat> rasa_format_of(LineReader& lines) {
  const std::string_view head = lines.peek();
  if (has_yaml_name(lines.name())) {
    return DataFormat::rasa;
  }
  if (begins_json(trim(head)) && mentions_key(head, "rasa_nlu_data")) {
    return DataFormat::rasa_json;
  }
  return looks_like_rasa_markdown(head) ? std::optional(DataFormat::rasa_markdown) : std::nullopt;
}

}  // namespace espalier
