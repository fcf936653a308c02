#include <gmock/gmock.h>

#include "corpus/induce.h"
#include "corpus/reader.h"
#include "grammar/brackets.h"
#include "support/files.h"
#include "support/program.h"

namespace espalier::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class BuiltinEntities : public testing::Test {
 protected:
  /// The induced ontology, then the rows, then the problems.
  static std::string read_all(const std::string& path) {
    const Corpus corpus = read_corpus({path});
    std::string all = induce(corpus.records, corpus.entities).print();
    for (const Record& record : corpus.records) {
      all += print_brackets(record.frame) + '\n';
    }
    for (const Problem& problem : corpus.problems) {
      all += problem.message + '\n';
    }
    return all;
  }

  std::string snips(const std::string& language) const {
    return read_all(
        folder.write("snips.json", R"({"language": ")" + language + R"(", "entities": {},
        "intents": {"heat": {"utterances": [{"data": [
            {"text": "20", "entity": "snips/temperature", "slot_name": "to"}, {"text": " "},
            {"text": "x", "entity": "snips/datetime", "slot_name": "at"}]}]}}})"));
  }

  std::string rasa(const std::string& domain, const std::string& config) const {
    std::filesystem::create_directories(folder.path() / "data");
    folder.write("data/nlu.yml", R"(nlu:
- intent: pay
  examples: |
    - pay [Ann](person) 100 dollars by tomorrow at 5 pm
    - may I pay for [an hour](duration)
)");
    folder.write("domain.yml", domain);
    folder.write("config.yml", config);
    return read_all(folder.path());
  }

  Folder folder;
};

TEST_F(BuiltinEntities, OfSnipsBecomeTypesWhereTheLanguageHasThem) {
  EXPECT_THAT(snips("en"),
              AllOf(HasSubstr("to: span | @number\n"), HasSubstr("at: span | @time\n")));
  EXPECT_THAT(snips("pt_br"),
              AllOf(HasSubstr("language \"pt_br\""), HasSubstr("to: span | @number\n"),
                    HasSubstr("at: span\n"), HasSubstr("only in English and Chinese")));
}

TEST_F(BuiltinEntities, OfDucklingAreLabelledWhereNoExampleDoes) {
  EXPECT_THAT(rasa("entities:\n- time\n- number:\n    roles: [a]\n- duration\n- distance\n",
                   "language: en\n"),
              AllOf(HasSubstr("time: span | @time\n"), HasSubstr("duration: span | @duration\n"),
                    HasSubstr("( person = Ann ) ( number = 100 ) ( time = by tomorrow at 5 pm ) ]"),
                    HasSubstr("[ pay ( duration = an hour ) ]"),
                    HasSubstr("no example has Duckling's entity \"distance\"")));
}

TEST_F(BuiltinEntities, OfDucklingFollowTheProjectsPipeline) {
  const std::string domain = "entities: [time, number]\n";
  EXPECT_THAT(rasa(domain, "pipeline:\n- name: DIETClassifier\n"), Not(HasSubstr("@")));
  EXPECT_THAT(rasa(domain, "pipeline:\n- name: DucklingEntityExtractor\n  dimensions: [number]\n"),
              AllOf(HasSubstr("@number"), Not(HasSubstr("@time"))));
  EXPECT_THAT(rasa(domain, "language: de\n"),
              AllOf(HasSubstr("number: span | @number"), HasSubstr("only in English and Chinese")));
}

TEST_F(BuiltinEntities, OfDucklingCostAnOntologyWithoutThemNoRows) {
  rasa("entities: [time, number]\n", "");
  const std::string ontology = folder.write(
      "own.onto",
      "domain general { intent pay { person: span  duration: span  number: @number } }");
  const Finished training =
      espalier({"train", "--train", folder.path(), "--ontology", ontology, "--out",
                folder / "model", "--epochs", "1", "--set", "width=16"});
  EXPECT_THAT(training.err, HasSubstr("on 2 rows"));
  const Json scores =
      espalier({"eval", folder.path(), "--model", folder / "model", "--json"}).records().at(0);
  EXPECT_EQ(scores["slots"]["all"]["n"], 3);
}

TEST_F(BuiltinEntities, ABrokenDomainFileCostsNoRows) {
  EXPECT_THAT(rasa("entities: [time", ""), AllOf(HasSubstr("person = Ann"), HasSubstr("left out")));
}

}  // namespace
}  // namespace espalier::test
