#include "support/small_corpus.h"

#include <format>

#include "grammar/brackets.h"

namespace espalier::test {

std::vector<Record> small_corpus() {
  std::vector<Record> rows;
  const auto add = [&](const std::string& input, const std::string& frame) {
    rows.push_back({input, parse_brackets(frame), std::format("small:{}", rows.size() + 1)});
  };
  for (const std::string thing : {"door", "window", "gate", "blind", "garden shed", "roof"}) {
    add("open the " + thing, std::format("{{ home [ open ( thing = {} ) ] }}", thing));
    add("please open my " + thing + " now",
        std::format("{{ home [ open ( thing = {} ) ] }}", thing));
    add("shut the " + thing, std::format("{{ home [ shut ( thing = {} ) ] }}", thing));
    add("open the " + thing + " and the hatch",
        std::format("{{ home [ open ( thing = {} ) ] [ open ( thing = hatch ) ] }}", thing));
    add("who built the " + thing, "{ }");
  }
  for (const std::string genre : {"jazz", "rock", "folk", "acid house", "opera", "soul"}) {
    add("play " + genre, std::format("{{ music [ play ( genre = {} ) ] }}", genre));
    add("blast some " + genre,
        std::format("{{ music [ play ( genre = {} ) ( volume = loud ) ] }}", genre));
    add("whisper some " + genre,
        std::format("{{ music [ play ( genre = {} ) ( volume = soft ) ] }}", genre));
    add("shut the door then play " + genre,
        std::format("{{ home [ shut ( thing = door ) ] }} {{ music [ play ( genre = {} ) ] }}",
                    genre));
    add("who invented " + genre, "{ }");
  }
  return rows;
}

TrainingOptions tiny_training(const std::string& out, int epochs, const std::string& encoder) {
  TrainingOptions options{
      .out = out,
      .encoder = encoder,
      .settings = {"width=32", "layers=1", "affixes=64", "pairs=64", "swap=0", "compose=0"},
      .uses_recipe = false,
      .epochs = epochs};
  if (encoder == "relanet") {
    options.settings.insert(options.settings.end(),
                            {"hidden=32", "dropout=0", "learning_rate=1e-2"});
  }
  return options;
}

}  // namespace espalier::test
