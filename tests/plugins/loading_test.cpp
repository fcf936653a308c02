#include <cstdlib>

#include "espalier/parser.h"
#include "plugins/installation.h"
#include "plugins/registry.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/program.h"
#include "support/small_corpus.h"
#include "training/trainer.h"

namespace espalier::test {
namespace {

class Plugins : public testing::Test {
 protected:
  ~Plugins() override {
    unsetenv("MOCK_FAULT");
    unsetenv("ESPALIER_PLUGIN_PATH");
  }

  static void break_mock(const char* fault) { setenv("MOCK_FAULT", fault, 1); }

  std::string train_mock() const {
    TrainingObserver unheard;
    train(small_corpus(), {}, {.out = folder / "model", .encoder = mock_encoder(), .epochs = 30},
          unheard);
    return folder / "model";
  }

  Folder folder;
};

TEST_F(Plugins, AnOutsideEncoderTrainsAndParses) {
  const std::string model = train_mock();
  EXPECT_EQ(
      Parser(model, {.plugins = {mock_encoder()}}).parse("play jazz").frame.domains.at(0).name,
      "music");
  EXPECT_THAT([&] { return Parser(model); },
              refuses<PluginError>("no encoder plugin \"mock\"", "--plugin"));
}

TEST_F(Plugins, AreFoundBesideTheLibraryAndOnThePathButNotInTheWorkingFolder) {
  std::filesystem::copy(mock_encoder(), folder / "mock.so");
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  setenv("ESPALIER_PLUGIN_PATH", ":", 1);
  EXPECT_EQ(Registry().find("birgat").name, "birgat");
  EXPECT_THROW(Registry().find("mock"), PluginError);
  std::filesystem::current_path(before);

  setenv("ESPALIER_PLUGIN_PATH", folder.path().c_str(), 1);
  EXPECT_NO_THROW(Registry({folder / "mock.so"}).find("mock"));
  EXPECT_THAT([] { return Registry({mock_encoder()}); },
              refuses<PluginError>("two plugins are called \"mock\""));
}

TEST_F(Plugins, EachFailureToLoadHasItsOwnMessage) {
  const auto loading = [](const std::string& path) {
    return [path] { load_plugin(PluginFiles::of(path), Libraries::both); };
  };
  EXPECT_THAT(loading(folder / "absent.so"), refuses<PluginError>("absent.so", "No such file"));
  EXPECT_THAT(loading(folder.write("text.so", std::string(100, 'x'))),
              refuses<PluginError>("text.so", "ELF", "must be built with"));
  EXPECT_THAT(loading(library_folder() / "libespalier.so"), refuses<PluginError>("no entry point"));
  break_mock("abi");
  EXPECT_THAT(loading(mock_encoder()), refuses<PluginError>(mock_encoder(), "it has plugin ABI 44",
                                                            "built with plugin ABI 3"));
  break_mock("size");
  EXPECT_THAT(loading(mock_encoder()), refuses<PluginError>("its descriptor has"));
  break_mock("entry");
  EXPECT_THAT(loading(mock_encoder()), refuses<PluginError>("its entry point threw: no licence"));
  break_mock("option");
  EXPECT_THAT(loading(mock_encoder()), refuses<PluginError>("one of its options or presets lacks"));
  break_mock("torch");
  EXPECT_THAT(loading(mock_encoder()),
              refuses<PluginError>("built with libtorch 1.13.0", "and libtorch 2."));
}

TEST_F(Plugins, AnEncoderThatBreaksItsContractIsNamed) {
  const std::string model = train_mock();
  const Parser parser(model, {.plugins = {mock_encoder()}});
  const auto parsing = [&] { parser.parse("play jazz"); };
  break_mock("nan");
  EXPECT_THAT(parsing, refuses<PluginError>("encoder mock", "token vectors that hold NaN"));
  break_mock("infinity");
  EXPECT_THAT(parsing,
              refuses<PluginError>("encoder mock", "item vectors that hold NaN or infinity"));
  break_mock("width");
  EXPECT_THAT(parsing, refuses<PluginError>("encoder mock", "[1, 2, 15], not Float[1, 2, 16]"));
  break_mock("throw");
  EXPECT_THAT(parsing, refuses<PluginError>("encoder mock failed: out of ideas"));
  break_mock("oddity");
  EXPECT_THAT(parsing, refuses<PluginError>("encoder mock failed: it threw no std::exception"));
  break_mock("weights");
  EXPECT_THAT([&] { return Parser(model, {.plugins = {mock_encoder()}}); },
              refuses<ModelError>("has version 1", "reads version 2"));
}

TEST_F(Plugins, TheCheckNamesTheOneClauseThatIsBroken) {
  const Finished sound = espalier({"plugins", "check", mock_encoder()});
  EXPECT_EQ(sound.status, 0);
  EXPECT_THAT(sound.lines(),
              testing::AllOf(testing::SizeIs(7), testing::Each(testing::StartsWith("ok "))));
  EXPECT_EQ(espalier({"plugins", "check", folder / "absent.so"}).status, 2);

  for (const auto& [fault, verdict] : std::vector<std::pair<const char*, std::string>>{
           {"null", "creation: the plugin mock made neither"},
           {"tagger label",
            "creation: the encoder mock failed: span label 0: item 0 is not a slot"},
           {"nan", "shapes and finite outputs: the encoder mock gave token vectors that hold NaN"},
           {"tagger width", "shapes and finite outputs: the encoder mock gave tag scores of"},
           {"detached", "gradients: no gradient reaches"},
           {"tagger loss", "gradients: the encoder mock gave a loss that is not a scalar"},
           {"dropout", "repeatability: "},
           {"padding", "independence from padding: "},
           {"leak", "independence from padding: "},
           {"in place", "gradients: the encoder mock failed: one of the variables"},
           {"unregistered", "save and load: "}}) {
    break_mock(fault);
    const Finished run = espalier({"plugins", "check", mock_encoder()});
    EXPECT_EQ(run.status, 1) << fault;
    std::vector<std::string> failures = run.lines();
    std::erase_if(failures, [](const std::string& line) { return line.starts_with("ok "); });
    EXPECT_THAT(failures, testing::ElementsAre(testing::StartsWith("FAILED  " + verdict)));
  }
}

}  // namespace
}  // namespace espalier::test
