#include "engine/tensor_file.h"

#include <xxhash.h>
#include <array>
#include <bit>
#include <cstring>
#include <format>
#include <nlohmann/json.hpp>

#include "corpus/record_json.h"
#include "ontology/file.h"
#include "ontology/names.h"

namespace espalier {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

/// Its keys are sorted, so a header prints alike however it was spaced or ordered.
using Header = nlohmann::json;
constexpr const char* metadata_key = "__metadata__";

std::string checksum(const Header& header, std::string_view data) {
  return digest(header.dump() + digest(data));
}

Blob read_blob(const std::string& name, const Header& entry, std::string_view data) {
  const std::string type = entry.at("dtype");
  const auto [first, past] =
      entry.at("data_offsets").get<std::pair<std::uint64_t, std::uint64_t>>();
  if (first > past || past > data.size()) {
    throw ModelError(std::format("it is cut short: tensor {} ends at byte {} of {}", quote(name),
                                 past, data.size()));
  }
  Blob blob{type == "F16", entry.at("shape"), std::string(data.substr(first, past - first))};
  double bytes = blob.half ? 2 : 4;  // As a double, it cannot wrap around.
  for (const std::int64_t size : blob.shape) {
    bytes *= static_cast<double>(size);
  }
  if ((!blob.half && type != "F32") || bytes != static_cast<double>(blob.bytes.size())) {
    throw ModelError(std::format("tensor {} does not have the length that its type and shape need",
                                 quote(name)));
  }
  return blob;
}

TensorFile decode(std::string_view bytes) {
  std::uint64_t header_size = 0;
  if (bytes.size() <= sizeof header_size || bytes[sizeof header_size] != '{') {
    throw ModelError("it is not a safetensors file");
  }
  std::memcpy(&header_size, bytes.data(), sizeof header_size);
  bytes.remove_prefix(sizeof header_size);
  if (header_size > bytes.size()) {
    throw ModelError(std::format("it is cut short: its header claims {} bytes, and {} follow",
                                 header_size, bytes.size()));
  }
  Header header = parse_object(bytes.substr(0, header_size));
  const std::string_view data = bytes.substr(header_size);

  TensorFile file{header.value(metadata_key, Header::object())};
  if (file.metadata["format"] != "espalier") {
    throw ModelError("it is a safetensors file, but not one of Espalier's");
  }
  if (const std::string& version = file.metadata["format_version"];
      version != std::to_string(format_version)) {
    throw ModelError(std::format("it has format version {}, and this Espalier reads version {}",
                                 printable(version), format_version));
  }
  for (const auto& [name, entry] : header.items()) {
    if (name != metadata_key) {
      file.tensors[name] = read_blob(name, entry, data);
    }
  }
  header[metadata_key].erase("checksum");
  if (file.metadata["checksum"] != checksum(header, data)) {
    throw ModelError("it is damaged: its checksum does not match");
  }
  file.metadata.erase("checksum");
  return file;
}

std::string encode(const TensorFile& file) {
  Header header;
  header[metadata_key] = file.metadata;
  header[metadata_key]["format"] = "espalier";
  header[metadata_key]["format_version"] = std::to_string(format_version);
  std::string data;
  for (const auto& [name, blob] : file.tensors) {
    header[name] = {{"dtype", blob.half ? "F16" : "F32"},
                    {"shape", blob.shape},
                    {"data_offsets", {data.size(), data.size() + blob.bytes.size()}}};
    data += blob.bytes;
  }
  header[metadata_key]["checksum"] = checksum(header, data);

  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const auto size = std::bit_cast<std::array<char, 8>>(std::uint64_t{text.size()});
  return std::string(size.data(), size.size()) + text + data;
}

}  // namespace

std::string digest(std::string_view bytes) {
  return std::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

TensorFile TensorFile::load(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  try {
    return decode(bytes);
  } catch (const ModelError& error) {
    throw ModelError(std::format("cannot load {}: {}", path.string(), error.what()));
  } catch (const InputError& error) {
    throw ModelError(
        std::format("cannot load {}: its header is damaged: {}", path.string(), error.what()));
  } catch (const Header::exception&) {
    throw ModelError(std::format("cannot load {}: its header is damaged", path.string()));
  }
}

void TensorFile::save(const std::filesystem::path& path) const {
  OutputFile file(path);
  file.write(encode(*this));
  file.commit();
}

}  // namespace espalier
