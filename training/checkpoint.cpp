#include "training/checkpoint.h"

#include <array>
#include <nlohmann/json.hpp>

namespace espalier {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Position, step, epoch, batch, seconds, reviews,
                                                best_accuracy, has_all_rows)

namespace {

/// The start of the names of each group's tensors.
constexpr std::array<std::pair<std::string_view, StoredTensors Checkpoint::*>, 3> tensor_groups = {
    {{"weights/", &Checkpoint::weights},
     {"moments/", &Checkpoint::moments},
     {"best/", &Checkpoint::best}}};

}  // namespace

Checkpoint Checkpoint::load(const std::filesystem::path& path) {
  TensorFile file = TensorFile::load(path);
  Checkpoint checkpoint;
  if (file.metadata.contains("fingerprint")) {
    checkpoint.fingerprint = file.metadata["fingerprint"];
  }
  try {
    checkpoint.position = nlohmann::json::parse(file.metadata["position"]);
    checkpoint.used_recipe = nlohmann::json::parse(file.metadata["used_recipe"]);
    checkpoint.began_in_format = nlohmann::json::parse(file.metadata["began_in_format"]);
    checkpoint.built_in_phrases = nlohmann::json::parse(file.metadata["phrases"]);
  } catch (const nlohmann::json::exception&) {
    throw ModelError(path.string() + " is not a checkpoint");
  }
  for (const auto& [prefix, group] : tensor_groups) {
    for (auto& [name, tensor] : file.tensors) {
      if (name.starts_with(prefix)) {
        (checkpoint.*group)[name.substr(prefix.size())] = std::move(tensor);
      }
    }
  }
  return checkpoint;
}

void Checkpoint::save(const std::filesystem::path& path) && {
  TensorFile file{{{"fingerprint", fingerprint.value_or("")},
                   {"position", nlohmann::json(position).dump()},
                   {"phrases", nlohmann::json(built_in_phrases).dump()},
                   {"began_in_format", std::to_string(began_in_format)},
                   {"used_recipe", nlohmann::json(used_recipe).dump()}}};
  for (const auto& [prefix, group] : tensor_groups) {
    for (auto& [name, tensor] : this->*group) {
      file.tensors[std::string(prefix) + name] = std::move(tensor);
    }
  }
  file.save(path);
}

StoredTensors overwritten(StoredTensors fresh, const StoredTensors& stored) {
  for (const auto& [name, old] : stored) {
    const auto place = fresh.find(name);
    if (place == fresh.end() || place->second.half != old.half ||
        place->second.shape != old.shape) {
      throw ModelError("this command's model has no place for its " + name);
    }
    place->second = old;
  }
  return fresh;
}

}  // namespace espalier
