// The second entry point, and when libtorch is loaded.

#include <cstdlib>

#include "espalier/parser.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/program.h"
#include "support/small_corpus.h"

namespace espalier::test {
namespace {

class NativePlugins : public testing::Test {
 protected:
  NativePlugins() {
    std::filesystem::create_directory(folder / "both");
    std::filesystem::copy(mock_encoder(), library);
    std::filesystem::copy(mock_native_encoder(), folder / "both/mock.native.so");
    std::filesystem::create_directory(folder / "old");
    std::filesystem::copy(mock_encoder(), folder / "old/mock.so");
  }

  ~NativePlugins() override { unsetenv("MOCK_FAULT"); }

  std::string train_mock() const {
    TrainingObserver unheard;
    train(small_corpus(), {}, {.out = folder / "model", .encoder = library, .epochs = 30}, unheard);
    return folder / "model";
  }

  /// By the dynamic loader's own account of a command, which must succeed.
  bool loads_libtorch(const std::string& command) const {
    const Finished run = shell(folder.path(), "LD_DEBUG=files " + command);
    EXPECT_EQ(run.status, 0) << command;
    EXPECT_THAT(run.err, testing::HasSubstr("libespalier.so"));
    return run.err.find("libtorch") != std::string::npos;
  }

  Folder folder;
  std::string library = folder / "both/mock.so";
};

TEST_F(NativePlugins, NoBundledEncoderLoadsLibtorchToParseEvaluateOrValidate) {
  const std::string stored = source_file("tests/stored/1/");
  for (const std::string model : {"birgat", "dual", "pretrained", "relanet", "slclf"}) {
    std::filesystem::copy(stored + model + ".safetensors", folder / model);
    EXPECT_FALSE(loads_libtorch("$espalier parse --text jazz --model " + model));
  }
  std::filesystem::copy(stored + "rows.jsonl", folder / "rows.jsonl");
  for (const std::string command :
       {"parse --text jazz", "eval rows.jsonl --model birgat", "validate rows.jsonl --model birgat",
        "eval rows.jsonl --model slclf --unconstrained", "info", "plugins"}) {
    EXPECT_FALSE(loads_libtorch("$espalier " + command)) << command;
  }
  EXPECT_TRUE(loads_libtorch("$espalier parse --text jazz --backend tensor"));
}

TEST_F(NativePlugins, OnlyAPluginThatIsUsedAndHasNoNativeEntryPointLoadsLibtorch) {
  train_mock();
  const std::string parse = "$espalier parse --text jazz";
  EXPECT_FALSE(loads_libtorch(parse + " --model model --plugin both/mock.so"));
  EXPECT_FALSE(loads_libtorch(parse + " --model model --plugin both/mock.native.so"));
  EXPECT_FALSE(loads_libtorch("ESPALIER_PLUGIN_PATH=both " + parse + " --model model"));
  EXPECT_FALSE(loads_libtorch("ESPALIER_PLUGIN_PATH=old " + parse));
  EXPECT_TRUE(loads_libtorch("ESPALIER_PLUGIN_PATH=old " + parse + " --model model"));
  EXPECT_TRUE(loads_libtorch(parse + " --model model --plugin old/mock.so"));
}

TEST_F(NativePlugins, ALinkFindsItsPartnerBesideItselfOrBesideItsTarget) {
  train_mock();
  const Finished linked = shell(folder.path(),
                                "mkdir versioned mixed lone"
                                " && cp both/mock.so versioned/mock.so.1"
                                " && cp both/mock.native.so versioned/mock.native.so.1"
                                " && ln -s mock.so.1 versioned/mock.so"
                                " && ln -s mock.native.so.1 versioned/mock.native.so"
                                " && ln -s ../old/mock.so mixed && cp both/mock.native.so mixed"
                                " && ln -s ../both/mock.so lone");
  ASSERT_EQ(linked.status, 0) << linked.err;
  for (const std::string place : {"versioned", "mixed", "lone"}) {
    const std::string parse =
        "ESPALIER_PLUGIN_PATH=" + place + " $espalier parse --text jazz --model model";
    EXPECT_FALSE(loads_libtorch(parse)) << place;
    EXPECT_TRUE(loads_libtorch(parse + " --backend tensor")) << place;
  }
}

TEST_F(NativePlugins, BothEntryPointsGiveOneParseAndTheNativeOneAloneCannotTrain) {
  const std::string model = train_mock();
  const auto parse_with = [&](const std::string& plugin) {
    return Parser(model, {.plugins = {plugin}}).parse("shut the door then play jazz");
  };
  const Parse expected = parse_with(folder / "old/mock.so");
  EXPECT_EQ(parse_with(library), expected);
  std::filesystem::remove(library);
  EXPECT_EQ(parse_with(library), expected);
  EXPECT_THAT([&] { train_mock(); }, refuses<PluginError>("has only", "mock.native.so"));
}

TEST_F(NativePlugins, AnEncoderThatBreaksItsContractIsNamed) {
  const std::string model = train_mock();
  const auto parsing = [&](const char* fault) {
    setenv("MOCK_FAULT", fault, 1);
    return [&] { Parser(model, {.plugins = {library}}).parse("play jazz"); };
  };
  EXPECT_THAT(parsing("native nan"), refuses<PluginError>("encoder mock", "hold NaN"));
  EXPECT_THAT(parsing("native width"), refuses<PluginError>("[4, 8], not [2, 16]"));
  EXPECT_THAT(parsing("native throw"), refuses<PluginError>("encoder mock failed: out of ideas"));
  EXPECT_THAT(parsing("native abi"), refuses<PluginError>("mock.native.so", "plugin ABI 42"));
  EXPECT_THAT(parsing("native weights"), refuses<ModelError>("has version 1", "reads version 2"));
  EXPECT_THAT(parsing("native name"), refuses<ModelError>("no \"encoder.wrods.weight\""));
  EXPECT_THAT(parsing("native unread"),
              refuses<ModelError>("no layer reads \"encoder.items.weight\""));
}

TEST_F(NativePlugins, TheCheckComparesTheTwoEntryPoints) {
  const Finished sound = espalier({"plugins", "check", library});
  EXPECT_EQ(sound.status, 0);
  EXPECT_EQ(sound.lines().back(), "ok      native entry point");

  setenv("MOCK_FAULT", "native relu", 1);
  const Finished differing = espalier({"plugins", "check", library});
  EXPECT_EQ(differing.status, 1);
  EXPECT_THAT(differing.lines().back(),
              testing::StartsWith("FAILED  native entry point: a text's outputs change"));

  setenv("MOCK_FAULT", "native weights", 1);
  EXPECT_THAT(espalier({"plugins", "check", library}).err,
              testing::HasSubstr("build the two together"));
}

}  // namespace
}  // namespace espalier::test
