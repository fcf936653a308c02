#include "training/initial_weights.h"

#include <fmt/format.h>
#include <torch/utils.h>

#include "io/quoting.h"
#include "tensor/state_dict.h"

namespace espalier {
namespace {

/// What stands for each row of `weight` along one dimension. Null if its model does not say.
const std::vector<std::string>* keys_along(const std::vector<RowKeys>& declared,
                                           const torch::Tensor& weight, std::int64_t dimension) {
  const auto found = std::ranges::find_if(declared, [&](const RowKeys& rows) {
    return rows.weight.is_same(weight) && rows.dimension == dimension;
  });
  return found == declared.end() ? nullptr : &found->keys;
}

/// For each of `keys`, its place among `earlier`, or -1.
torch::Tensor places_among(const std::vector<std::string>& earlier,
                           const std::vector<std::string>& keys) {
  TextMap<std::int64_t> places;
  for (std::int64_t place = 0; const std::string& key : earlier) {
    places.emplace(key, place++);
  }
  std::vector<std::int64_t> found;
  found.reserve(keys.size());
  for (const std::string& key : keys) {
    const auto entry = places.find(key);
    found.push_back(entry == places.end() ? -1 : entry->second);
  }
  return torch::tensor(found, torch::kLong);
}

}  // namespace

void inherit(const Model& earlier, const Model& model) {
  const torch::NoGradGuard no_gradients;
  const std::vector<RowKeys> old_keys = earlier.row_keys();
  const std::vector<RowKeys> new_keys = model.row_keys();
  const NamedTensors learnt = state_of(earlier);
  for (const auto& [name, weight] : state_of(model)) {
    const auto found = learnt.find(name);
    if (found == learnt.end()) {
      continue;
    }
    torch::Tensor moved = found->second;
    auto known = torch::ones({}, torch::kBool).view(std::vector<std::int64_t>(weight.dim(), 1));
    for (std::int64_t dimension = 0; dimension < weight.dim(); ++dimension) {
      const auto* from = keys_along(old_keys, found->second, dimension);
      const auto* to = keys_along(new_keys, weight, dimension);
      torch::Tensor places = torch::arange(weight.size(dimension));
      if (from != nullptr && to != nullptr) {
        places = places_among(*from, *to);
      } else if (moved.size(dimension) == weight.size(dimension)) {
        continue;
      } else if (moved.size(dimension) == earlier.vocabulary_size() &&
                 weight.size(dimension) == model.vocabulary_size()) {
        places.masked_fill_(places >= moved.size(dimension), -1);
      } else {
        throw PluginError(fmt::format(
            "--init cannot give this encoder new intents, slots or labels: its row_keys does not "
            "say what the rows of {} stand for",
            quote(name)));
      }
      moved = moved.index_select(dimension, places.clamp_min(0));
      std::vector<std::int64_t> shape(weight.dim(), 1);
      shape[dimension] = -1;
      known = known.logical_and((places >= 0).view(shape));
    }
    weight.copy_(torch::where(known, moved, weight.cpu()));
  }
}

}  // namespace espalier
