#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "corpus/record.h"
#include "espalier/error.h"

namespace espalier {

enum class DataFormat { records, topv2, mac_slu, bio };

struct Corpus {
  std::vector<Record> records;
  /// One for each row that is not among the records.
  std::vector<Problem> problems;
};

/// Reads labelled data. Without `format`, each file's first line that is not blank settles it.
/// A folder holds BIO data in three files.
/// Throws Error for a file that cannot be read or has no usable row.
ESPALIER_API Corpus read_corpus(const std::vector<std::filesystem::path>& paths,
                                std::optional<DataFormat> format = std::nullopt);

}  // namespace espalier
