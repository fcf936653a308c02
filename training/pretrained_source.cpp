#include "training/pretrained_source.h"

#include "model/model_info.h"
#include "model/safetensors.h"
#include "pretrained/hugging_face.h"
#include "pretrained/torch/language_model.h"
#include "pretrained/torch/weight_names.h"
#include "tensor/state_dict.h"

namespace espalier {
namespace {

torch::Tensor copy_of(const Safetensors::Tensor& stored) {
  const auto sixteen_bits = stored.type == "F16" ? torch::kHalf : torch::kBFloat16;
  auto tensor = torch::empty(stored.shape, stored.type == "F32" ? torch::kFloat : sixteen_bits);
  std::ranges::copy(stored.bytes.view(), static_cast<char*>(tensor.data_ptr()));
  return tensor;
}

/// Whether it is one of ours, rather than a file from within a Hugging Face folder.
bool is_model_file(const std::filesystem::path& source) {
  const bool is_theirs =
      source.extension() != ".safetensors" || source.filename() == "model.safetensors";
  return is_regular_file(source) && !(is_theirs && exists(source.parent_path() / "config.json"));
}

}  // namespace

pretrained::Spec read_pretrained_spec(const std::filesystem::path& source) {
  if (!is_model_file(source)) {
    return pretrained::read_spec(source);
  }
  std::optional<pretrained::Spec> spec = ModelInfo::read(TensorFile::load(source)).pretrained;
  if (!spec) {
    throw Error(source.string() + " has no pretrained part; to go on training it, use --init");
  }
  return std::move(*spec);
}

void load_pretrained(const std::filesystem::path& source, const pretrained::Spec& spec,
                     const pretrained::LanguageModelImpl& model) {
  if (is_model_file(source)) {
    const TensorFile file = TensorFile::load(source);
    StoredTensors own;
    for (const auto& [name, weight] : state_of(model)) {
      if (const auto found = file.tensors.find("pretrained." + name); found != file.tensors.end()) {
        own.emplace(name, found->second);
      }
    }
    restore(own, state_of(model));
    return;
  }
  read_safetensors(source / "model.safetensors", [&](const Safetensors& file) {
    NamedTensors saved;
    for (const auto& [name, stored] : file.floats()) {
      saved[name] = copy_of(stored);
    }
    restore(store(pretrained::rename_weights(saved, spec)), state_of(model));
  });
}

}  // namespace espalier
