#include "pretrained/hugging_face.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/file.h"
#include "io/limits.h"
#include "io/lines.h"
#include "io/quoting.h"
#include "io/strings.h"

namespace espalier::pretrained {
namespace {

/// Unlike that of records, it finds a key among a vocabulary's without reading them all.
using Config = nlohmann::json;
using Path = std::filesystem::path;

/// What `read` makes of the JSON in `path`. Any error names the file.
auto from_json_file(const Path& path, const auto& read) {
  const std::string text = read_file(path);
  try {
    return read(Config::parse(text));
  } catch (const Config::exception& error) {
    const std::string_view cause = error.what();
    throw Error(fmt::format("{}:{}", path.string(), printable(cause.substr(cause.find(']') + 1))));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path.string(), error.what()));
  }
}

/// The member `key`, or `otherwise` if it is absent or null.
template <typename Value>
Value setting(const Config& object, const char* key, const Value& otherwise) {
  return object.contains(key) && !object[key].is_null() ? object[key].get<Value>() : otherwise;
}

void expect(const Config& object, const char* key, const std::string& only) {
  if (const std::string value = setting(object, key, only); value != only) {
    throw Error(
        fmt::format("its {} is {}, and Espalier has only {}", key, quote(value), quote(only)));
  }
}

Spec read_distilbert_sizes(const Config& config) {
  expect(config, "activation", "gelu");
  return {.subwords = config.at("vocab_size"),
          .subword_width = config.at("dim"),
          .positions = config.at("max_position_embeddings"),
          .width = config.at("dim"),
          .inner_width = config.at("hidden_dim"),
          .heads = config.at("n_heads"),
          .layers = config.at("n_layers"),
          .epsilon = 1e-12};
}

Spec read_sizes(const Config& config) {
  const std::vector<std::string> known = {"bert", "distilbert", "electra", "roberta",
                                          "xlm-roberta"};
  const std::string type = config.at("model_type");
  if (std::ranges::count(known, type) == 0) {
    throw Error(
        fmt::format("its model_type is {}, and Espalier runs {}", quote(type), join(known, ", ")));
  }
  if (type == "distilbert") {
    return read_distilbert_sizes(config);
  }
  expect(config, "hidden_act", "gelu");
  expect(config, "position_embedding_type", "absolute");
  const std::int64_t width = config.at("hidden_size");
  // RoBERTa counts positions from after the id of padding.
  const std::int64_t skipped =
      type.ends_with("roberta") ? setting(config, "pad_token_id", 1) + 1 : 0;
  return {.subwords = config.at("vocab_size"),
          .subword_width = type == "electra" ? setting(config, "embedding_size", width) : width,
          .positions = config.at("max_position_embeddings").get<std::int64_t>() - skipped,
          .width = width,
          .inner_width = config.at("intermediate_size"),
          .heads = config.at("num_attention_heads"),
          .layers = config.at("num_hidden_layers"),
          .epsilon = setting(config, "layer_norm_eps", 1e-12)};
}

std::vector<std::string> by_id(const Config& ids) {
  std::vector<std::string> vocabulary;
  for (const auto& [subword, id] : ids.get<std::map<std::string, std::size_t>>()) {
    if (id >= 1 << 20) {
      throw Error(fmt::format("the id of {} is too large", quote(subword)));
    }
    vocabulary.resize(std::max(vocabulary.size(), id + 1));
    vocabulary[id] = subword;
  }
  return vocabulary;
}

std::vector<std::string> lines_of(const Path& path) {
  std::vector<std::string> all;
  for (LineReader lines(path, Limits::line_bytes); const std::optional<Line> line = lines.next();) {
    line->check();
    all.push_back(line->text);
  }
  while (!all.empty() && all.back().empty()) {
    all.pop_back();
  }
  return all;
}

TokenizerSpec read_unigram(const Config& json) {
  const auto mentions = [&](const char* part, const char* kind) {
    return json.at(part).dump().find(kind) != std::string::npos;
  };
  if (!mentions("normalizer", "Precompiled") || !mentions("pre_tokenizer", "Metaspace") ||
      mentions("normalizer", "Lowercase") || setting(json.at("model"), "byte_fallback", false)) {
    throw Error("of Unigram tokenisers, Espalier has only SentencePiece's, as XLM-R uses it");
  }
  TokenizerSpec spec;
  for (const Config& entry : json.at("model").at("vocab")) {
    spec.vocabulary.push_back(entry.at(0));
    spec.scores.push_back(entry.at(1));
  }
  return spec;
}

TokenizerSpec read_tokenizer_json(const Config& json) {
  const Config& model = json.at("model");
  if (model.at("vocab").is_array()) {
    return read_unigram(json);
  }
  const std::string splitter = setting(json.at("pre_tokenizer"), "type", std::string());
  if (splitter != "BertPreTokenizer" && splitter != "ByteLevel") {
    throw Error("Espalier has only WordPiece, byte-level BPE and Unigram tokenisers");
  }
  TokenizerSpec spec{splitter == "ByteLevel", by_id(model.at("vocab"))};
  if (spec.byte_pairs) {
    for (const Config& merge : model.at("merges")) {
      spec.merges.push_back(merge.is_array() ? join(merge, " ") : merge.get<std::string>());
    }
    spec.prefix_space = setting(json.at("pre_tokenizer"), "add_prefix_space", false);
  } else {
    const Config& normalizer = json.at("normalizer");
    expect(normalizer, "type", "BertNormalizer");
    expect(model, "continuing_subword_prefix", "##");
    spec.lower_case = setting(normalizer, "lowercase", true);
    spec.strip_accents = setting(normalizer, "strip_accents", spec.lower_case);
    spec.split_han = setting(normalizer, "handle_chinese_chars", true);
  }
  return spec;
}

/// From the files that came before `tokenizer.json`.
TokenizerSpec read_older_files(const Path& folder) {
  TokenizerSpec spec;
  if (exists(folder / "vocab.txt")) {
    spec.vocabulary = lines_of(folder / "vocab.txt");
  } else if (exists(folder / "vocab.json")) {
    spec = {.byte_pairs = true,
            .vocabulary = from_json_file(folder / "vocab.json", by_id),
            .merges = lines_of(folder / "merges.txt")};
    std::erase_if(spec.merges, [](const std::string& line) {
      return line.empty() || line.starts_with("#version");
    });
  } else {
    throw Error(folder.string() + " has no tokenizer.json, vocab.txt or vocab.json");
  }
  if (const Path path = folder / "tokenizer_config.json"; exists(path)) {
    from_json_file(path, [&](const Config& config) {
      spec.lower_case = setting(config, "do_lower_case", true);
      spec.strip_accents = setting(config, "strip_accents", spec.lower_case);
      spec.split_han = setting(config, "tokenize_chinese_chars", true);
      spec.prefix_space = setting(config, "add_prefix_space", false);
    });
  }
  return spec;
}

TokenizerSpec read_tokenizer(const Path& folder) {
  const Path path = folder / "tokenizer.json";
  TokenizerSpec spec =
      exists(path) ? from_json_file(path, read_tokenizer_json) : read_older_files(folder);
  const auto id_of = [&](const char* subword) {
    const auto found = std::ranges::find(spec.vocabulary, subword);
    if (found == spec.vocabulary.end()) {
      throw Error(fmt::format("the vocabulary in {} lacks {}", folder.string(), subword));
    }
    return found - spec.vocabulary.begin();
  };
  const bool word_pieces = !spec.byte_pairs && spec.scores.empty();
  spec.first = id_of(word_pieces ? "[CLS]" : "<s>");
  spec.last = id_of(word_pieces ? "[SEP]" : "</s>");
  spec.unknown = spec.byte_pairs ? 0 : id_of(word_pieces ? "[UNK]" : "<unk>");
  return spec;
}

}  // namespace

Spec read_spec(const Path& folder) {
  if (!is_directory(folder)) {
    throw Error(
        fmt::format("{} is not a folder; download the model first, as `hf download NAME "
                    "--local-dir FOLDER` does",
                    folder.string()));
  }
  Spec spec = from_json_file(folder / "config.json", read_sizes);
  spec.name = canonical(folder).filename();
  spec.tokenizer = read_tokenizer(folder);
  if (const std::int64_t count = std::ssize(spec.tokenizer.vocabulary); count > spec.subwords) {
    throw Error(fmt::format("the tokeniser in {} has {} subwords, and its config.json only {}",
                            folder.string(), count, spec.subwords));
  }
  if (!exists(folder / "model.safetensors")) {
    throw Error(folder.string() +
                " has no model.safetensors; `transformers` writes one with save_pretrained");
  }
  spec.check();
  return spec;
}

}  // namespace espalier::pretrained
