#pragma once

#include <optional>
#include <string>
#include <string_view>

// libespalier_torch, which is loaded when something first needs it and then stays.
namespace espalier {

/// The version of the libtorch that it was built with, or nothing if it is not installed.
std::optional<std::string> installed_libtorch();

/// The address of the library's `symbol`. Throws Error, saying that `user` needs the library and
/// how to get it, if it cannot be loaded.
const void* torch_symbol(const char* symbol, std::string_view user);

/// A struct of functions that the library exports under the name `Functions::symbol`.
template <typename Functions>
const Functions& from_torch_library(std::string_view user) {
  return *static_cast<const Functions*>(torch_symbol(Functions::symbol, user));
}

}  // namespace espalier
