#pragma once

#include <string>

namespace espalier {

/// To be called while handling what the encoder called `plugin` threw. Throws that as a PluginError
/// that names the encoder, unless it is one, or the model file or the memory is at fault.
[[noreturn]] void blame_plugin(const std::string& plugin);

}  // namespace espalier
