#include "model/safetensors.h"

#include <fmt/format.h>
#include <bit>
#include <cmath>
#include <cstring>

#include "io/file.h"
#include "io/quoting.h"
#include "io/stored_json.h"

namespace espalier {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

Safetensors::Tensor read_tensor(const std::string& name, const nlohmann::json& entry,
                                const SharedBytes& data) {
  const auto [first, past] =
      entry.at("data_offsets").get<std::pair<std::uint64_t, std::uint64_t>>();
  if (first > past || past > data.view().size()) {
    throw ModelError(fmt::format("it is cut short: tensor {} ends at byte {} of {}", quote(name),
                                 past, data.view().size()));
  }
  Safetensors::Tensor tensor{entry.at("dtype"), entry.at("shape"),
                             data.substr(first, past - first)};
  double bytes = tensor.type == "F32" ? 4 : 2;  // As a double, it cannot wrap around.
  for (const std::int64_t size : tensor.shape) {
    bytes *= size < 0 ? std::nan("") : static_cast<double>(size);
  }
  if (bytes != static_cast<double>(tensor.bytes.view().size())) {
    throw ModelError(fmt::format("tensor {} does not have the length that its type and shape need",
                                 quote(name)));
  }
  return tensor;
}

Safetensors take_apart(const SharedBytes& file) {
  std::string_view bytes = file.view();
  std::uint64_t header_size = 0;
  if (bytes.size() <= sizeof header_size || bytes[sizeof header_size] != '{') {
    throw ModelError(bytes.starts_with("version https://git-lfs")
                         ? "it is only a Git LFS pointer; `git lfs pull` fetches the file"
                         : "it is not a safetensors file");
  }
  std::memcpy(&header_size, bytes.data(), sizeof header_size);
  bytes.remove_prefix(sizeof header_size);
  if (header_size > bytes.size()) {
    throw ModelError(fmt::format("it is cut short: its header claims {} bytes, and {} follow",
                                 header_size, bytes.size()));
  }
  nlohmann::json header = parse_stored_json(bytes.substr(0, header_size), "its header");
  if (header.is_discarded()) {
    throw ModelError("its header is damaged");
  }
  return {std::move(header), file.substr(sizeof header_size + header_size),
          bytes.substr(0, header_size)};
}

}  // namespace

std::map<std::string, Safetensors::Tensor> Safetensors::floats() const {
  std::map<std::string, Tensor> tensors;
  for (const auto& [name, entry] : header.items()) {
    if (name == metadata_key) {
      continue;
    }
    if (const std::string type = entry.at("dtype");
        type == "F32" || type == "F16" || type == "BF16") {
      tensors[name] = read_tensor(name, entry, data);
    }
  }
  return tensors;
}

void read_safetensors(const std::filesystem::path& path,
                      const std::function<void(Safetensors)>& read) {
  const SharedBytes bytes(read_file(path));
  try {
    read(take_apart(bytes));
  } catch (const ModelError& error) {
    throw ModelError(fmt::format("cannot load {}: {}", path.string(), error.what()));
  } catch (const nlohmann::json::exception&) {
    throw ModelError(fmt::format("cannot load {}: its header is damaged", path.string()));
  }
}

}  // namespace espalier
