#include "training/recipe.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>
#include <set>

#include "corpus/distinct.h"
#include "espalier/parser.h"
#include "io/strings.h"
#include "model/model_info.h"
#include "ontology/value_types.h"
#include "pretrained/tokenizer.h"
#include "training/augment/blend.h"
#include "training/augment/sample.h"
#include "training/augment/speech/sentence.h"

namespace espalier {
namespace {

/// With more rows than this in an epoch, a model from scratch is as good, and smaller.
constexpr std::size_t most_rows_for_base = 30'000;
/// Fewer rows than this are learnt by heart unless training varies them more.
constexpr std::size_t few_rows = 5'000;
/// Many templates have much in common, so together they need give no more rows in an epoch.
constexpr std::size_t enough_drawn_rows = 8'000;
constexpr std::size_t fewest_rows_per_template = 5;
constexpr std::size_t usual_rows_per_template = 30;
/// A student does better, and sooner, without the labels that its teacher doubts.
constexpr double least_teacher_confidence = 0.5;

constexpr std::string_view for_any_data = "held_out=0.1";
constexpr std::string_view for_base = "init_rate=0.3 dropout=0.1 average=0.3 min_steps=500";
constexpr std::string_view for_few_rows =
    "swap=0.5 rare_count=3 dropout=0.2 average=0.3 min_steps=500";
constexpr std::string_view for_repeats = "distinct_rows=true balance_intents=0.3";
constexpr std::string_view for_messages =
    "compose=0 made_speech=0 blend=0.7 average=0.5 min_steps=1000";

/// Whether the rows are messages to be sorted, as a help desk gets, rather than commands: none has
/// a slot or a second intent, they are long, and many run to several sentences. In those a new
/// sentence is no new request, and "not" cancels nothing.
bool are_messages(const std::vector<Record>& rows) {
  constexpr std::size_t least_mean_words = 9;
  constexpr std::size_t fewest_running_on = 5;
  static const RE2 second_sentence(R"((\pL{4}[.?!]+\s+|[。？！])\pL)");
  std::size_t words = 0;
  std::size_t running_on = 0;
  for (const Record& row : rows) {
    if (!row.frame.empty() && !is_bare_intent(row)) {
      return false;
    }
    words += spoken_words(row.input).size();
    running_on += !row.frame.empty() && RE2::PartialMatch(row.input, second_sentence) ? 1 : 0;
  }
  return words >= least_mean_words * rows.size() &&
         running_on >= std::max(fewest_running_on, rows.size() / 20);
}

std::vector<std::string> templates_in(const Ontology& ontology) {
  std::vector<std::string> all = ontology.out_of_scope;
  for (const DomainSpec& domain : ontology.domains) {
    for (const IntentSpec& intent : domain.intents) {
      all.insert(all.end(), intent.templates.begin(), intent.templates.end());
    }
  }
  return all;
}

/// Data seldom says what language it is in. English has three words in four whole in an English
/// vocabulary, even where it is full of names, and other languages have fewer.
bool is_mostly_in(const pretrained::TokenizerSpec& english, const std::vector<std::string>& texts) {
  const WordMap<std::int64_t> known = pretrained::ids_of(english.vocabulary);
  int words = 0;
  int whole = 0;
  for (const std::string& text : texts) {
    const Utterance tokens(text, TokenizerVersion::second);
    for (int at = 0; at < tokens.size(); ++at) {
      // Marks, numbers and words of two letters are much the same in many languages.
      if (const std::string_view word = tokens.folded({at, at});
          word.size() > 2 && (word[0] < '0' || word[0] > '9')) {
        ++words;
        whole += known.contains(word) ? 1 : 0;
      }
    }
  }
  return 4 * whole >= 3 * words;
}

/// Why `base` does not suit this data, or nothing if it does.
std::string why_not_base(const std::vector<std::string>& texts, std::size_t size,
                         const std::string& language) {
  const std::filesystem::path base = Parser::bundled_model("base");
  if (size > most_rows_for_base) {
    return fmt::format("there are over {} rows", most_rows_for_base);
  }
  if (!exists(base)) {
    return "the model base is not installed (for Python, it is in the espalier_train wheel)";
  }
  const std::optional<pretrained::Spec> words = ModelInfo::read(TensorFile::load(base)).pretrained;
  const bool english =
      base_language(language) == "en" && words && is_mostly_in(words->tokenizer, texts);
  return english ? "" : "the rows are not in English";
}

std::string option_of(std::string_view setting) {
  return std::string(setting.substr(0, setting.find('=')));
}

/// The user's own value for one of the core's options, as the only one of the result.
std::optional<Options> given(const TrainingOptions& options, const std::string& name) {
  std::optional<Options> own;
  for (const std::string& setting : options.settings) {
    if (option_of(setting) == name) {
      own = Options{{{name, setting.substr(setting.find('=') + 1)}}};
    }
  }
  return own;
}

std::optional<double> given_number(const TrainingOptions& options, const std::string& name) {
  const std::optional<Options> own = given(options, name);
  return own ? std::optional(own->number(name, 0, 1e6)) : std::nullopt;
}

/// How many requests `rows` come to, if they are to be cut up and kept once each.
std::optional<std::size_t> count_if_repeated(const std::vector<Record>& rows,
                                             const TrainingOptions& options, bool joins) {
  const std::size_t distinct = distinct_requests(rows).size();
  const std::optional<Options> own = given(options, "distinct_rows");
  const bool cuts = own ? own->flag("distinct_rows") : joins && 2 * distinct < rows.size();
  return cuts ? std::optional(distinct) : std::nullopt;
}

/// The rows that an epoch should draw from each of so many templates.
std::size_t rows_for_each(std::size_t templates) {
  return std::clamp(enough_drawn_rows / std::max<std::size_t>(templates, 1),
                    fewest_rows_per_template, usual_rows_per_template);
}

/// Each of `groups` overrides those before it, and the user's own settings override them all.
std::vector<std::string> merged(std::initializer_list<std::string_view> groups,
                                const std::vector<std::string>& own) {
  std::vector<std::string> all;
  for (const std::string_view settings : groups) {
    for (const std::string_view setting : split(settings, ' ')) {
      const auto sets_the_same = [&](const std::string& other) {
        return option_of(other) == option_of(setting);
      };
      std::erase_if(all, sets_the_same);
      if (std::ranges::none_of(own, sets_the_same)) {
        all.emplace_back(setting);
      }
    }
  }
  return all;
}

bool is_base(const std::filesystem::path& model) {
  return !model.empty() && ModelInfo::read(TensorFile::load(model)).options.flag("base");
}

}  // namespace

bool is_size_option(const std::string& name, const Plugin& plugin) {
  static const std::set<std::string> core = {
      "boundary_affixes", "boundary_width",   "copy_items", "feed_forward", "heads",
      "pretrained_items", "pretrained_layers"};
  return core.contains(name) || (name != "item_dropout" &&
                                 std::ranges::count(plugin.options, name, &OptionSpec::name) > 0);
}

Recipe choose_recipe(const std::vector<Record>& rows, const Teaching& teaching,
                     const Plugin& plugin, const TrainingOptions& options,
                     std::vector<std::string>& log) {
  const auto sets_a_size = [&](const std::string& setting) {
    return is_size_option(option_of(setting), plugin);
  };
  const bool given_a_base = is_base(options.init);
  if (!given_a_base && options.latitude == Latitude::none) {
    return {};
  }
  if (const auto size = std::ranges::find_if(options.settings, sets_a_size);
      !given_a_base && size != options.settings.end()) {
    log.push_back(
        fmt::format("{} is set, so training starts from scratch and chooses no settings itself",
                    option_of(*size)));
    return {};
  }
  const Ontology& declared = options.ontology ? *options.ontology : options.entities.templates;
  std::vector<std::string> texts = templates_in(declared);
  const auto rows_each = static_cast<std::size_t>(
      given_number(options, "template_rows").value_or(rows_for_each(texts.size())));
  texts.resize(rows_each > 0 ? texts.size() : 0);
  const std::size_t templates = texts.size();
  std::string for_templates = templates > 0 ? "tricky_names=0.15" : "";
  if (templates > 0 && rows_each < usual_rows_per_template) {
    for_templates += fmt::format(" template_rows={}", rows_each);
  }
  const std::optional<double> compose =
      options.compose ? options.compose : given_number(options, "compose");
  const std::optional<std::size_t> distinct = count_if_repeated(rows, options, compose != 0);
  const double sure =
      given_number(options, "teacher_confidence").value_or(least_teacher_confidence);
  const std::vector<Record> taught = teaching.sure_rows(sure);
  const std::size_t size = distinct.value_or(rows.size()) + taught.size() + (rows_each * templates);
  Recipe recipe;
  if (options.latitude == Latitude::start) {
    for (const Record& row : spread_sample(rows.empty() ? taught : rows, 1000)) {
      texts.push_back(row.input);
    }
    const std::string obstacle = why_not_base(
        texts, size, options.ontology ? options.ontology->language : options.entities.language);
    recipe.from_base = obstacle.empty();
    log.push_back(recipe.from_base ? "starting from the model base, which suits little English "
                                     "data; --init none starts from scratch"
                                   : "starting from scratch, since " + obstacle);
  }
  const bool messages =
      templates == 0 && compose.value_or(0) == 0 && are_messages(rows.empty() ? taught : rows);
  if (messages) {
    log.emplace_back(
        "the rows look like messages rather than commands, so the model will take each utterance "
        "as one request, which \"not\" does not cancel; --compose 0.3 trains it as for commands");
  }
  recipe.settings =
      merged({for_any_data, for_templates, distinct ? for_repeats : "",
              size < few_rows ? for_few_rows : "", recipe.from_base || given_a_base ? for_base : "",
              messages ? for_messages : "",
              teaching.rows.empty() ? "" : fmt::format("teacher_confidence={}", sure)},
             options.settings);
  log.push_back(fmt::format("for {} rows and {} templates, choosing --set {}",
                            rows.size() + taught.size(), templates, join(recipe.settings, " ")));
  return recipe;
}

void follow(const Recipe& recipe, TrainingOptions& options) {
  if (recipe.from_base) {
    options.init = Parser::bundled_model("base");
  }
  options.settings.insert(options.settings.begin(), recipe.settings.begin(), recipe.settings.end());
}

}  // namespace espalier
