#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "corpus/formats.h"
#include "corpus/sources.h"
#include "espalier/error.h"

namespace espalier {

/// Reads labelled data from files and folders. Without `format`, each file's start settles it. If
/// the rows are of several splits and `split` is given, those of the others are left out. Throws
/// Error for a path that cannot be read or has no usable row.
Corpus read_corpus(const std::vector<std::filesystem::path>& paths,
                   std::optional<DataFormat> format = std::nullopt,
                   std::optional<Split> split = std::nullopt, const Columns& columns = {});

}  // namespace espalier
