// One model serves two users at once, each with their own contacts.

#include <espalier/parser.h>

#include <future>
#include <iostream>

namespace {

espalier::Parse ask(const espalier::Parser& parser, const espalier::ListEntry& contact) {
  const espalier::ValueList contacts{"recipient", {contact}};
  return parser.with({.lists = {contacts}}).parse("text Bob that I am late");
}

void print(const espalier::Parse& parse) {
  for (const espalier::Domain& domain : parse.frame.domains) {
    for (const espalier::Intent& intent : domain.intents) {
      std::cout << domain.name << '.' << intent.name << '\n';
      for (const espalier::Slot& slot : intent.slots) {
        std::cout << "  " << slot.name << " = " << slot.value << '\n';
      }
    }
  }
}

}  // namespace

int main() try {
  const espalier::Parser parser;
  auto first =
      std::async(std::launch::async, ask, parser, espalier::ListEntry{"Robert Paulson", {"bob"}});
  auto second = std::async(std::launch::async, ask, parser,
                           espalier::ListEntry{"Roberta Sparrow", {"bob", "grandma"}});
  print(first.get());
  print(second.get());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
