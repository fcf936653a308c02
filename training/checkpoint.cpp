#include "training/checkpoint.h"

#include <array>
#include <nlohmann/json.hpp>

namespace espalier {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Position, step, epoch, batch, seconds, reviews,
                                                best_accuracy, has_all_rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, from_base, settings)

namespace {

/// The start of the names of each group's tensors.
constexpr std::array<std::pair<std::string_view, StoredTensors Checkpoint::*>, 3> tensor_groups = {
    {{"weights/", &Checkpoint::weights},
     {"moments/", &Checkpoint::moments},
     {"best/", &Checkpoint::best}}};

}  // namespace

Checkpoint Checkpoint::load(const std::filesystem::path& path) {
  TensorFile file = TensorFile::load(path);
  Checkpoint checkpoint{file.metadata["fingerprint"]};
  try {
    checkpoint.position = nlohmann::json::parse(file.metadata["position"]);
    checkpoint.origin.format =
        nlohmann::json::parse(file.metadata.try_emplace("began_in_format", "1").first->second);
    if (const auto phrases = file.metadata.find("phrases"); phrases != file.metadata.end()) {
      checkpoint.origin.phrases = nlohmann::json::parse(phrases->second);
    }
    const auto recipe = file.metadata.find("recipe");
    checkpoint.origin.recipe = recipe == file.metadata.end()
                                   ? Recipe()
                                   : nlohmann::json::parse(recipe->second).get<Recipe>();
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
  TensorFile file{{{"fingerprint", fingerprint},
                   {"position", nlohmann::json(position).dump()},
                   {"began_in_format", std::to_string(origin.format)},
                   {"phrases", nlohmann::json(origin.phrases).dump()},
                   {"recipe", nlohmann::json(origin.recipe.value_or(Recipe())).dump()}}};
  for (const auto& [prefix, group] : tensor_groups) {
    for (auto& [name, tensor] : this->*group) {
      file.tensors[std::string(prefix) + name] = std::move(tensor);
    }
  }
  file.save(path);
}

}  // namespace espalier
