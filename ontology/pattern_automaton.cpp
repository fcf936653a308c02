#include "ontology/pattern_automaton.h"

#include <ranges>
#include <utility>

#include "io/unicode.h"

namespace espalier {
namespace {

struct Repeats {
  int least = 1;
  /// None stands for any number.
  std::optional<int> most = 1;
};

Repeats repeats_of(const std::string& written) {
  if (!written.starts_with('{')) {
    const bool is_open = written == "*" || written == "+";
    return {written == "*" || written == "?" ? 0 : 1, is_open ? std::nullopt : std::optional(1)};
  }
  const std::string most = written.substr(written.find_last_of("{,") + 1);
  return {std::stoi(written.substr(1)),
          most == "}" ? std::nullopt : std::optional(std::stoi(most))};
}

}  // namespace

PatternAutomaton::Atom::Atom(const std::string& source) : compiled_("(?i)" + source, RE2::Quiet) {
  for (std::size_t code = 0; code < ascii_.size(); ++code) {
    ascii_[code] = RE2::FullMatch(std::string(1, static_cast<char>(code)), compiled_);
  }
}

bool PatternAutomaton::Atom::takes(std::string_view character) const {
  return character.size() == 1 ? ascii_[static_cast<unsigned char>(character.front())]
                               : RE2::FullMatch(character, compiled_);
}

PatternAutomaton::PatternAutomaton(const PatternTree& tree)
    : start_(add_repeated(tree, accepting)) {}

int PatternAutomaton::add(State state) {
  states_.push_back(std::move(state));
  return static_cast<int>(states_.size()) - 1;
}

int PatternAutomaton::add_repeated(const PatternTree& part, int next) {
  auto [least, most] = repeats_of(part.repeat);
  int first = next;
  if (!most) {
    const int loop = add({});
    const int body = add_once(part, loop);
    states_[loop].next = {body, next};
    first = least-- > 0 ? body : loop;
  }
  for (int count = least; most && count < *most; ++count) {
    first = add({.next = {add_once(part, first), next}});
  }
  for (; least > 0; --least) {
    first = add_once(part, first);
  }
  return first;
}

int PatternAutomaton::add_once(const PatternTree& part, int next) {
  if (part.kind == PatternTree::Kind::character) {
    return add({&atoms_.try_emplace(part.atom, part.atom).first->second, {next}});
  }
  if (part.kind == PatternTree::Kind::sequence) {
    for (const PatternTree& each : part.parts | std::views::reverse) {
      next = add_repeated(each, next);
    }
    return next;
  }
  State fork;
  for (const PatternTree& each : part.parts) {
    fork.next.push_back(add_repeated(each, next));
  }
  return add(std::move(fork));
}

std::vector<bool> PatternAutomaton::matching_lengths(std::string_view text) const {
  std::vector<bool> matching(text.size() + 1);
  std::vector<std::size_t> reached_at(states_.size(), std::string_view::npos);
  std::vector<int> reached = {start_};
  std::vector<int> onward;
  for (std::size_t at = 0; !reached.empty(); std::swap(reached, onward)) {
    std::size_t past = at;
    if (at < text.size()) {
      next_code_point(text, past);
    }
    while (!reached.empty()) {
      const int index = reached.back();
      reached.pop_back();
      const State& state = states_[index];
      if (std::exchange(reached_at[index], at) == at) {
        continue;
      }
      if (state.atom == nullptr) {
        reached.insert(reached.end(), state.next.begin(), state.next.end());
      } else if (past > at && state.atom->takes(text.substr(at, past - at))) {
        onward.push_back(state.next.front());
      }
    }
    matching[at] = reached_at[accepting] == at;
    at = past;
  }
  return matching;
}

}  // namespace espalier
