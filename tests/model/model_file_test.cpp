#include <cstring>

#include "espalier/parser.h"
#include "io/file.h"
#include "model/model_info.h"
#include "records/record_json.h"
#include "support/errors.h"
#include "support/files.h"

namespace espalier::test {
namespace {

class ModelFile : public testing::Test {
 protected:
  ModelFile() {
    TensorFile{
        {{"note", "车"}},
        {{"a", {false, {1, 2}, SharedBytes("12345678")}}, {"b", {true, {2}, SharedBytes("abcd")}}}}
        .save(folder / "good");
    bytes = read_file(folder / "good");
  }

  auto loading(const std::string& content) const {
    return [path = folder.write("bad", content)] { TensorFile::load(path); };
  }

  std::string with(const std::string& before, const std::string& after) const {
    return std::string(bytes).replace(bytes.find(before), before.size(), after);
  }

  Folder folder;
  std::string bytes;
};

TEST_F(ModelFile, IsLaidOutAsSafetensors) {
  std::uint64_t header_size = 0;
  std::memcpy(&header_size, bytes.data(), 8);
  const Json header = Json::parse(bytes.substr(8, header_size));
  EXPECT_EQ(header["b"], Json::parse(R"({"data_offsets": [8, 12], "dtype": "F16", "shape": [2]})"));
  EXPECT_EQ(header["__metadata__"]["note"], "车");
  EXPECT_EQ(bytes.substr(8 + header_size), "12345678abcd");
  EXPECT_EQ(TensorFile::load(folder / "good").tensors.at("b").bytes.view(), "abcd");
}

TEST_F(ModelFile, ItsChecksumHoldsHoweverTheHeaderIsSpaced) {
  std::uint64_t size = 0;
  std::memcpy(&size, bytes.data(), 8);
  const std::string spaced = Json::parse(bytes.substr(8, size)).dump(2);
  std::string other = bytes.substr(0, 8) + spaced + bytes.substr(8 + size);
  size = spaced.size();
  std::memcpy(other.data(), &size, 8);
  EXPECT_EQ(TensorFile::load(folder.write("spaced", other)).metadata.at("note"), "车");
  other.back() ^= 1;
  EXPECT_THAT(loading(other), refuses<ModelError>("checksum"));
}

TEST_F(ModelFile, AnyFlippedByteOrCutIsRefused) {
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string flipped = bytes;
    flipped[at] ^= 1;
    EXPECT_THAT(loading(flipped), refuses<ModelError>("cannot load")) << at;
    EXPECT_THAT(loading(bytes.substr(0, at)), refuses<ModelError>("cannot load")) << at;
  }
}

TEST_F(ModelFile, TheRefusalNamesTheCause) {
  EXPECT_THAT(loading(bytes.substr(0, bytes.size() - 1)), refuses<ModelError>("cut short"));
  EXPECT_THAT(loading(std::string(7, '\xFF') + bytes.substr(7)),
              refuses<ModelError>("its header claims"));
  EXPECT_THAT(loading(with("abcd", "abce")), refuses<ModelError>("checksum"));
  EXPECT_THAT(loading(with("[1,2]", "[9,2]")),
              refuses<ModelError>("tensor \"a\" does not have the length"));
  EXPECT_THAT(loading(with(R"("format_version":"5")", R"("format_version":"6")")),
              refuses<ModelError>("format version 6", "reads up to version 5"));
  const std::string deep = R"({"a":)" + std::string(100, '[') + std::string(100, ']') + '}';
  EXPECT_THAT(loading(static_cast<char>(deep.size()) + std::string(7, '\0') + deep),
              refuses<ModelError>("nests deeper"));
  EXPECT_THAT(loading("domain car { intent go }"), refuses<ModelError>("not a safetensors file"));
  EXPECT_THAT([&] { return Parser(folder / "good"); }, refuses<ModelError>("not a model"));
}

TEST_F(ModelFile, WeightsThatDoNotFitTheOptionsAreRefused) {
  const TensorFile file = TensorFile::load(Parser::bundled_model());
  ModelInfo info = ModelInfo::read(file);
  info.options.values["width"] = "64";
  info.with(file.tensors).save(folder / "narrow");
  EXPECT_THAT([&] { return Parser(folder / "narrow"); }, refuses<ModelError>("do not fit"));
}

TEST_F(ModelFile, WeightsThatHoldNanAreRefused) {
  TensorFile file = TensorFile::load(Parser::bundled_model());
  SharedBytes& bias = file.tensors.at("decoder.gate.bias").bytes;
  bias = SharedBytes(std::string(bias.view()).replace(2, 2, "\xFF\xFF"));
  file.save(folder / "nan");
  EXPECT_THAT([&] { return Parser(folder / "nan"); },
              refuses<ModelError>("\"decoder.gate.bias\" hold NaN"));
}

TEST_F(ModelFile, TheBundledOneIsUnderEighteenMegabytes) {
  EXPECT_LE(std::filesystem::file_size(Parser::bundled_model()), 18'000'000);
}

}  // namespace
}  // namespace espalier::test
