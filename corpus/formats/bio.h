#pragma once

#include <array>
#include <filesystem>
#include <string_view>

#include "corpus/corpus.h"
#include "io/lines.h"

// MixATIS, MixSNIPS and their like: a BIO or BIOES tag for each word, and intents joined by #. Each
// row becomes a flat record with all its slots under its first intent, for `assign_slots` to share
// out.
namespace espalier {

/// Whether `line` is a word and its tag.
bool is_tagged_word(std::string_view line);

/// Reads rows that have a word and a tag on each line, then their intents, then a blank line.
void read_bio_blocks(LineReader& lines, Corpus& corpus);

/// The words, the tags and the intents, with a line for each row.
inline constexpr std::array bio_files = {"seq.in", "seq.out", "label"};

/// Throws Error if one of the `bio_files` is missing or ends early.
void read_bio_folder(const std::filesystem::path& folder, Corpus& corpus);

}  // namespace espalier
