#include <fmt/format.h>

#include "espalier/plugin.h"
#include "plugins/descriptor.h"

namespace espalier {
namespace {

static_assert(torch_plugin_abi == plugin_abi);

Plugin load_torch_plugin(const PluginFiles& files) {
  const auto& descriptor = *static_cast<const PluginDescriptor*>(
      open_descriptor(files.torch, "espalier_plugin", plugin_abi, sizeof(PluginDescriptor)));
  if (descriptor.torch_version == nullptr) {
    refuse_plugin(files.torch, "its descriptor lacks a libtorch version");
  }
  if (std::string_view(descriptor.torch_version) != TORCH_VERSION) {
    refuse_build(files.torch,
                 fmt::format("it was built with libtorch {}", descriptor.torch_version));
  }
  Plugin plugin = describe(files, files.torch, descriptor);
  plugin.create = descriptor.create;
  plugin.reads_pretrained = descriptor.reads_pretrained;
  return plugin;
}

}  // namespace

extern "C" const TorchPlugins espalier_torch_plugins = {load_torch_plugin};

}  // namespace espalier
