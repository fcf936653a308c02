#pragma once

#include <filesystem>
#include <string_view>

#include "corpus/reader.h"
#include "text/lines.h"

// MixATIS, MixSNIPS and their like: a BIO tag for each word, and intents joined by #. Each row
// becomes a flat record with all its slots under its first intent, for `assign_slots` to share out.
namespace espalier {

/// Whether `line` is a word and its tag.
bool is_tagged_word(std::string_view line);

/// Whether `path` is a folder, or the `seq.in` of one, and so stands for three files.
bool is_bio_folder(const std::filesystem::path& path);

/// `seq.in`, `seq.out` and `label`, if `path` stands for them, and else `path` itself.
ESPALIER_API std::vector<std::filesystem::path> files_behind(const std::filesystem::path& path);

/// Reads rows that have a word and a tag on each line, then their intents, then a blank line.
/// `first` has been read already.
void read_bio_blocks(Line first, LineReader& lines, Corpus& corpus);

/// Reads `seq.in`, `seq.out` and `label`, which have a line for each row.
/// Throws Error if one is missing or ends early.
void read_bio_folder(const std::filesystem::path& path, Corpus& corpus);

}  // namespace espalier
