#pragma once

#include "engine/searcher.h"

namespace espalier {

/// Either back end on `setup.accelerator`, which must not be null.
std::unique_ptr<const Searcher> make_device_searcher(const SearcherSetup& setup);

}  // namespace espalier
