#include "fuzz/readers.h"

#include <sys/mman.h>
#include <unistd.h>
#include <source_location>

#include "corpus/induce.h"
#include "corpus/locate.h"
#include "corpus/reader.h"
#include "engine/stream/input_rows.h"
#include "evaluation/expressible.h"
#include "evaluation/predictions.h"
#include "grammar/brackets.h"
#include "grammar/enforceable.h"
#include "grammar/export/exports.h"
#include "grammar/walk.h"
#include "io/strings.h"
#include "io/unicode.h"
#include "model/model_info.h"
#include "model/safetensors.h"
#include "model/upgrade.h"
#include "records/record_check.h"
#include "records/record_json.h"
#include "support/files.h"
#include "training/checkpoint.h"

namespace espalier::test {
namespace {

void require(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) {
    throw std::logic_error("a property fails at line " + std::to_string(where.line()));
  }
}

bool accepts(const auto& read) {
  try {
    read();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// A path that holds `bytes` until the next call.
std::string as_file(std::string_view bytes) {
  static const int descriptor = memfd_create("fuzz", MFD_CLOEXEC);
  require(ftruncate(descriptor, 0) == 0 &&
          pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(descriptor);
}

/// A folder that holds a Dialogflow agent until the next call. Form feeds part its files in
/// `bytes`.
std::filesystem::path as_agent(std::string_view bytes) {
  static const Folder folder;
  const std::vector<std::string_view> texts = split(bytes, '\f');
  for (std::size_t index = 0;
       const char* name :
       {"agent.json", "entities/a.json", "entities/a_entries_en.json", "intents/a.json",
        "intents/a_usersays_en.json", "intents/b/b.json", "intents/b/trainingPhrases/en.json"}) {
    folder.write(name, std::string(index < texts.size() ? texts[index++] : "{}"));
  }
  return folder.path();
}

const Validator& validator() {
  static const Validator car(Ontology::parse(R"(
      values action { "on" = "turn on"  "off" }
      domain car { intent switch { act: action required  target: span repeated  level: /\d+/ } })"));
  return car;
}

/// Printing may escape a pattern's slashes, so it is the second printing that must change nothing.
void check_printing(const Ontology& ontology) {
  const std::string text = ontology.print();
  require(accepts([&] { require(Ontology::parse(text).print() == text); }));
}

void learn_from(const Corpus& corpus) {
  for (const Record& record : corpus.records) {
    require(accepts([&] {
      const Record again = read_record(parse_object(print_json(write_record(record))));
      require(again.input == record.input && again.frame == record.frame);
    }));
  }
  const Ontology ontology = induce(corpus.records, corpus.entities);
  check_printing(ontology);
  const Validator own(ontology);
  const Grammar grammar(Inventory(ontology, {}), ontology);
  for (const Record& record : corpus.records) {
    if (!first_fault(record, own)) {
      accepts([&] {
        std::vector<Problem> problems;
        const Utterance utterance(record.input);
        walk_of(locate(record, grammar, problems).frame, grammar, utterance,
                grammar.rules().match(utterance));
      });
    }
  }
}

}  // namespace

void fuzz_ontology(std::string_view bytes) {
  accepts([&] {
    const Ontology ontology = Ontology::parse(bytes);
    check_printing(ontology);
    check_enforceable(ontology);
    Grammar(Inventory(ontology, {}), ontology).rules().match(Utterance("turn on 21.5 车"));
    // Each character class of an export takes milliseconds.
    if (bytes.size() % 8 == 0 && bytes.size() < 256) {
      require(Json::accept(to_json_schema(ontology).text));
      require(Json::accept(to_tools(ontology).text));
      require(find_invalid_utf8(to_gbnf(ontology).text) == std::string::npos);
    }
  });
}

void fuzz_brackets(std::string_view bytes) {
  accepts([&] {
    Line{std::string(bytes)}.check();
    const Frame frame = parse_brackets(bytes);
    require(accepts([&] { require(parse_brackets(print_brackets(frame)) == frame); }));
    validator().check(frame, std::nullopt);
    validator().check(frame, "turn on the fan");
  });
}

void fuzz_data(std::string_view bytes) {
  const std::string path = as_file(bytes);
  accepts([&] { learn_from(read_corpus({path}, std::nullopt, Split::train)); });
  accepts([&] {
    for (InputReader reader({path}, {.column = "input"}); !reader.next(16).empty();) {
    }
  });
  accepts([&] { faults_of(parse_json(bytes), validator()); });
  accepts([&] { read_predictions(path, {{"a", {{{"car", {{"switch", {{"level", "two"}}}}}}}}}); });
  if (bytes.find('\f') != std::string_view::npos) {
    accepts([&] { learn_from(read_corpus({as_agent(bytes)})); });
  }
}

void fuzz_model(std::string_view bytes) {
  const std::string path = as_file(bytes);
  accepts([&] { Checkpoint::load(path); });
  // The fuzzer cannot forge a checksum, but a person can, so this goes round it.
  accepts([&] {
    read_safetensors(path, [](const Safetensors& stored) {
      stored.floats();
      TensorFile file{stored.header.at(Safetensors::metadata_key)};
      upgrade(file);
      const ModelInfo info = ModelInfo::read(file);
      check_enforceable(info.ontology);
      Grammar(Inventory(info.ontology, info.values), info.ontology)
          .rules()
          .match(Utterance("open it"));
      require(accepts([&] { ModelInfo::read(info.with({})); }));
    });
  });
}

}  // namespace espalier::test
