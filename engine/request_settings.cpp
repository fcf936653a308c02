#include "engine/request_settings.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

namespace espalier {
namespace {

template <typename Number>
Number within(const char* name, Number value, Number least, Number most) {
  if (!(value >= least && value <= most)) {
    throw Error(fmt::format("{} must be from {} to {}, not {}", name, least, most, value));
  }
  return value;
}

}  // namespace

RequestSettings::RequestSettings(const ModelInfo& info, const ParserOptions& options)
    : scopes_(std::make_shared<Scopes>(info.ontology, info.values, info.common_words, options)),
      scope_(scopes_->scope({})),
      now_(options.now ? std::optional(Now::parse(*options.now)) : std::nullopt),
      beam_(options.beam),
      prune_(within("the share to prune at", options.prune, 0.0, 1.0)),
      max_intents_(options.max_intents),
      min_confidence_(options.min_confidence),
      search_{.max_steps = within("the step limit", options.max_steps, 1, Limits::steps),
              .stop_penalty = info.stop_penalty} {
  settle(options.n_best);
}

RequestSettings RequestSettings::with(const std::shared_ptr<const RequestOptions>& options) const {
  RequestSettings changed = *this;
  changed.beam_ = options->beam.value_or(beam_);
  changed.max_intents_ = options->max_intents.value_or(max_intents_);
  if (options->min_confidence) {
    changed.min_confidence_ = options->min_confidence;
  }
  if (options->now) {
    changed.now_ = Now::parse(*options->now);
  }
  if (!options->only.empty() || !options->lists.empty()) {
    changed.change_ontology(options);
  }
  changed.settle(options->n_best.value_or(search_.n_best));
  return changed;
}

void RequestSettings::change_ontology(const std::shared_ptr<const RequestOptions>& options) {
  scopes_->names().check_lists(options->lists);
  for (const ValueList& list : options->lists) {
    std::erase_if(changes_.lists, [&](const auto& earlier) { return earlier->name == list.name; });
    changes_.lists.emplace_back(options, &list);
  }
  if (!options->lists.empty()) {
    lists_ = scopes_->overlay(changes_.lists);
  }
  if (!options->only.empty() && std::ranges::count(changes_.filters, options->only) == 0) {
    changes_.filters.push_back(options->only);
  }
  scope_ = scopes_->scope(changes_);
}

void RequestSettings::settle(int n_best) {
  within("the least confidence", min_confidence(), 0.0, 1.0);
  within("the limit on intents", max_intents_, 1, Limits::intents_per_frame);
  search_.n_best = within("n-best", n_best, 1, Limits::beam);
  search_.beam = std::max(within("the beam", beam_, 1, Limits::beam), n_best);
  search_.margin = -static_cast<float>(std::log(prune_));
}

double RequestSettings::min_confidence() const {
  return min_confidence_.value_or(scope_->support ? ParserOptions::narrowed_min_confidence : 0);
}

CompiledLists::Shared RequestSettings::overlay_for(const std::string& text) const {
  check_length(text);
  return lists_ ? lists_->overlay_for(text) : nullptr;
}

}  // namespace espalier
