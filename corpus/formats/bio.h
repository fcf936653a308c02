#pragma once

#include <array>
#include <filesystem>
#include <string_view>

#include "corpus/formats.h"

// MixATIS, MixSNIPS and their like: a BIO or BIOES tag for each word, and intents joined by #. Each
// row becomes a flat record with all its slots under its first intent, for `assign_slots` to share
// out.
namespace espalier {

/// Whether `line` is a word and its tag.
bool is_tagged_word(std::string_view line);

using Words = std::vector<std::string_view>;

/// The runs of `line` that white space parts.
Words words_of(std::string_view line);

/// The row whose input is `words`, with a space between them. `names` are its intents, joined by #.
/// Throws InputError.
Record tagged_record(const Words& words, const Words& tags, std::string_view names);

/// Adds to `corpus` what `read` makes of each run of lines that are not blank.
void read_blocks(LineReader& lines, Corpus& corpus,
                 const std::function<Record(const std::vector<Line>&)>& read);

/// Reads rows that have a word and a tag on each line, then their intents, then a blank line.
void read_bio_blocks(LineReader& lines, const ReaderContext& context);

/// The words, the tags and the intents, with a line for each row.
inline constexpr std::array bio_files = {"seq.in", "seq.out", "label"};

/// Throws Error if one of the `bio_files` is missing or ends early.
void read_bio_folder(const std::filesystem::path& folder, Corpus& corpus);

}  // namespace espalier
