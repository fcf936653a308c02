#include "model/tensor_file.h"

#include <fmt/format.h>
#include <xxhash.h>
#include <array>
#include <bit>
#include <nlohmann/json.hpp>

#include "io/file.h"
#include "io/quoting.h"
#include "model/safetensors.h"
#include "model/upgrade.h"

namespace espalier {
namespace {

using Header = nlohmann::json;
constexpr const char* metadata_key = Safetensors::metadata_key;

/// Embedding tables are most of a file this small, so it is kept rather than copied from.
constexpr std::size_t small_file_bytes = 24 << 20;

/// `header` is printed compactly, with sorted keys and without the checksum.
std::string checksum(std::string header, std::string_view data) {
  header += digest(data);
  return digest(header);
}

bool has_checksum(const Safetensors& stored, const std::string& sum) {
  // Printing takes a tenth of the time to start, and a header that Espalier wrote is printed
  // already.
  std::string written(stored.header_text.substr(0, stored.header_text.rfind('}') + 1));
  const std::string entry = fmt::format(R"("checksum":"{}",)", sum);
  if (const std::size_t at = written.find(entry);
      at != std::string::npos &&
      checksum(std::move(written.erase(at, entry.size())), stored.data.view()) == sum) {
    return true;
  }
  Header header = stored.header;
  header[metadata_key].erase("checksum");
  return checksum(header.dump(), stored.data.view()) == sum;
}

TensorFile decode(const Safetensors& stored) {
  TensorFile file;
  if (stored.header.contains(metadata_key)) {
    stored.header.at(metadata_key).get_to(file.metadata);
  }
  if (file.metadata["format"] != "espalier") {
    throw ModelError("it is a safetensors file, but not one of Espalier's");
  }
  if (const std::string& version = file.metadata["format_version"];
      version.size() != 1 || version < "1" || version > std::to_string(format_version)) {
    throw ModelError(
        fmt::format("it has format version {}, and this Espalier reads up to version {}",
                    printable(version), format_version));
  }
  for (const auto& [name, tensor] : stored.floats()) {
    if (tensor.type != "BF16") {
      file.tensors[name] = {tensor.type == "F16", tensor.shape, tensor.bytes};
    }
  }
  if (!has_checksum(stored, file.metadata["checksum"])) {
    throw ModelError("it is damaged: its checksum does not match");
  }
  file.metadata.erase("checksum");
  upgrade(file);
  return file;
}

std::string encode(const TensorFile& file) {
  Header header;
  header[metadata_key] = file.metadata;
  header[metadata_key]["format"] = "espalier";
  header[metadata_key]["format_version"] = std::to_string(format_version);
  std::string data;
  for (const auto& [name, tensor] : file.tensors) {
    header[name] = {{"dtype", tensor.half ? "F16" : "F32"},
                    {"shape", tensor.shape},
                    {"data_offsets", {data.size(), data.size() + tensor.bytes.view().size()}}};
    data += tensor.bytes.view();
  }
  header[metadata_key]["checksum"] = checksum(header.dump(), data);

  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const auto size = std::bit_cast<std::array<char, 8>>(std::uint64_t{text.size()});
  return std::string(size.data(), size.size()) + text + data;
}

}  // namespace

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

native::Weights view_weights(const StoredTensors& tensors, Precision precision) {
  std::map<std::string, native::WeightView> views;
  for (const auto& [name, tensor] : tensors) {
    const auto& file = tensor.bytes.owner();
    const std::size_t size = tensor.bytes.view().size();
    const bool is_worth_keeping = file && file->size() - size < std::max(size, small_file_bytes);
    views[name] = {tensor.half, tensor.shape, tensor.bytes.view(),
                   is_worth_keeping ? file : nullptr};
  }
  return {std::move(views), precision};
}

TensorFile TensorFile::load(const std::filesystem::path& path) {
  TensorFile file;
  read_safetensors(path, [&](const Safetensors& stored) { file = decode(stored); });
  return file;
}

void TensorFile::save(const std::filesystem::path& path) const {
  OutputFile file(path);
  file.write(encode(*this));
  file.commit();
}

}  // namespace espalier
