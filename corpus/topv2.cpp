#include "corpus/topv2.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "espalier/error.h"
#include "ontology/names.h"
#include "text/unicode.h"

namespace espalier {
namespace {

void require(bool holds, const std::string& cause) {
  if (!holds) {
    throw InputError("invalid_record", cause);
  }
}

std::string_view trim(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  return text.substr(skip_white_space(text, 0));
}

/// `[IN:GET_WEATHER` names "get weather".
std::string label_name(std::string_view opener) {
  std::string name(opener.substr(4));
  std::ranges::transform(name, name.begin(),
                         [](unsigned char byte) { return byte == '_' ? ' ' : std::tolower(byte); });
  return name;
}

/// Follows a parse through its utterance, which has the same words but other spacing.
class Flattener {
 public:
  explicit Flattener(std::string_view text) : text_(text) {}

  void read(std::string_view token) {
    if (token.starts_with("[IN:")) {
      open_.push_back({.intent = intents_.size()});
      intents_.push_back({label_name(token)});
    } else if (token.starts_with("[SL:")) {
      require(!open_.empty(), "a slot stands outside any intent");
      open_.push_back({open_.back().intent, label_name(token), next_word()});
    } else if (token == "]") {
      close();
    } else if (!token.empty()) {
      for (const char byte : token) {
        at_ = next_word();
        if (!text_.substr(at_).starts_with(byte)) {
          throw InputError("invalid_record",
                           "the parse's word " + quote(token) + " is not in the utterance");
        }
        ++at_;
      }
    }
  }

  std::optional<Frame> finish(const std::string& domain) {
    require(open_.empty() && !intents_.empty(),
            "the parse is not one or more closed [IN:... ] trees");
    Frame frame;
    for (Intent& intent : intents_) {
      frame.append(domain, std::move(intent));
    }
    return has_empty_slot_ ? std::nullopt : std::optional(std::move(frame));
  }

 private:
  struct Bracket {
    std::size_t intent = 0;
    std::optional<std::string> slot = std::nullopt;
    std::size_t start = 0;
  };

  std::size_t next_word() const { return skip_white_space(text_, at_); }

  void close() {
    require(!open_.empty(), "the parse has a ] too many");
    const Bracket bracket = std::move(open_.back());
    open_.pop_back();
    if (bracket.slot && bracket.start >= at_) {
      has_empty_slot_ = true;
    } else if (bracket.slot) {
      const Offsets offsets{count_code_points(text_.substr(0, bracket.start)),
                            count_code_points(text_.substr(0, at_))};
      const std::string value(text_.substr(bracket.start, at_ - bracket.start));
      intents_[bracket.intent].slots.push_back({*bracket.slot, value, std::nullopt, offsets});
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<Bracket> open_;
  std::vector<Intent> intents_;
  bool has_empty_slot_ = false;
};

}  // namespace

bool is_topv2_header(std::string_view line) {
  // Every row is asked, and one with a parse need not go through ICU.
  return line.find('[') == std::string_view::npos &&
         squeeze(line) == "domainutterancesemantic_parse";
}

std::optional<Record> read_topv2(std::string_view line) {
  const std::vector<std::string_view> columns = split(trim(line), '\t');
  require(columns.size() == 3,
          "expected a domain, an utterance and a parse, with tabs between them");
  Flattener flattener(columns[1]);
  for (const std::string_view token : split(columns[2], ' ')) {
    flattener.read(token);
  }
  auto frame = flattener.finish(std::string(trim(columns[0])));
  if (!frame) {
    return std::nullopt;
  }
  return Record{std::string(columns[1]), std::move(*frame)};
}

}  // namespace espalier
