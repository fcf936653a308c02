#include <fmt/format.h>
#include <array>
#include <vector>

#include "cli/formats.h"
#include "io/quoting.h"
#include "ontology/value_types.h"
#include "records/record_json.h"

namespace espalier::cli {
namespace {

struct Node {
  std::string label;
  std::vector<Node> children = {};
};

std::string with_confidence(const std::string& label, double confidence) {
  return fmt::format("{}  ({:.2f})", label, confidence);
}

std::string describe(const Resolved& resolved) {
  const auto and_then = [](std::string_view more) {
    return more.empty() ? "" : fmt::format(" {}", more);
  };
  const std::string_view relation = resolved.relation ? name_of(*resolved.relation) : "";
  if (resolved.type == ValueType::digits) {
    return resolved.digits;
  }
  if (resolved.type != ValueType::time) {
    constexpr std::array units = {"", " (ordinal)", "%", " s"};
    return fmt::format("{}{}{}{}", resolved.value, units.at(static_cast<int>(resolved.type)),
                       and_then(resolved.unit), and_then(relation));
  }
  std::string text =
      fmt::format("{}{}{} to {}{}", relation, relation.empty() ? "" : " ", resolved.time.start,
                  resolved.time.end, and_then(resolved.recurrence));
  for (const TimeRange& other : resolved.others) {
    text += fmt::format("  (or {})", other.start);
  }
  return text;
}

const char* how_taken(const Slot& slot) {
  return slot.match ? name_of(*slot.match) : "implied";
}

Node node_of(const Intent& intent) {
  Node node{with_confidence(intent.name, intent.confidence.value_or(1))};
  for (const Slot& slot : intent.slots) {
    std::string label = slot.name + " = " + slot.value;
    if (slot.raw) {
      label += "  (said " + quote(*slot.raw) + ")";
    }
    if (slot.resolved) {
      label += "  → " + describe(*slot.resolved);
    }
    for (const std::string& candidate : slot.candidates) {
      label += candidate == slot.value ? "" : "  (or " + candidate + ")";
    }
    node.children.push_back(
        {fmt::format("{}  ({}, {:.2f})", label, how_taken(slot), slot.confidence.value_or(1))});
    if (slot.child) {
      node.children.back().children.push_back(node_of(*slot.child));
    }
  }
  for (const std::string& name : intent.missing) {
    node.children.push_back({name + " is missing"});
  }
  return node;
}

Node node_of(const std::string& label, const Reading& reading) {
  Node node{with_confidence(label, reading.confidence)};
  for (const Domain& domain : reading.frame.domains) {
    Node& branch = node.children.emplace_back(Node{domain.name});
    for (const Intent& intent : domain.intents) {
      branch.children.push_back(node_of(intent));
    }
  }
  if (reading.frame.empty()) {
    node.children.push_back({"out of scope"});
  }
  for (const UnexplainedWords& words : reading.unexplained) {
    node.children.push_back({quote(words.text) + " is unexplained"});
  }
  if (reading.truncated) {
    node.children.push_back({"truncated by a limit"});
  }
  return node;
}

void draw(const Node& node, const std::string& indent, std::string& text) {
  text += printable(node.label) + '\n';
  for (const Node& child : node.children) {
    const bool last = &child == &node.children.back();
    text += indent + (last ? "└─ " : "├─ ");
    draw(child, indent + (last ? "   " : "│  "), text);
  }
}

}  // namespace

std::string draw_tree(const std::string& input, const Parse& parse) {
  std::string text;
  draw(node_of(input, parse), "", text);
  if (parse.rejected) {
    draw(node_of("rejected", *parse.rejected), "", text);
  }
  for (const Reading& alternative : parse.alternatives) {
    draw(node_of("or", alternative), "", text);
  }
  return text;
}

}  // namespace espalier::cli
