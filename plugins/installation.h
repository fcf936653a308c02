#pragma once

#include <filesystem>

namespace espalier {

/// The folder that holds libespalier. Plugins and the bundled model are found relative to it.
std::filesystem::path library_folder();

}  // namespace espalier
