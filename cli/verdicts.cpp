#include "cli/verdicts.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <set>

#include "io/quoting.h"
#include "records/record_check.h"

namespace espalier::cli {

Verdicts::Verdicts(bool json) : json_(json) {
  out_.write(json ? R"({"faults":[)" : "");
}

std::string Verdicts::print(const std::string& file, std::size_t line,
                            const Violation& fault) const {
  if (!json_) {
    return printable(fmt::format("{}:{}: {}{}{} [{}]", file, line, fault.path,
                                 fault.path.empty() ? "" : ": ", fault.message, fault.code)) +
           '\n';
  }
  const Json json = write_fault(fault, {{"file", file}, {"line", line}});
  return (causes_.empty() ? "" : ",") + print_json(json);
}

void Verdicts::add(const std::string& file, std::size_t line, const std::vector<Violation>& faults,
                   bool heard) {
  ++(faults.empty() ? valid_ : invalid_);
  unheard_ += faults.empty() && !heard ? 1 : 0;
  std::string text;
  std::set<std::string> codes;
  for (const Violation& fault : faults) {
    text += print(file, line, fault);
    Count& count = causes_[fault.code];
    ++count.faults;
    count.rows += codes.insert(fault.code).second ? 1 : 0;
  }
  out_.write(text);
}

void Verdicts::finish(const std::string& error) {
  std::vector<std::pair<std::string, Count>> causes(causes_.begin(), causes_.end());
  std::ranges::stable_sort(causes, std::greater{},
                           [](const auto& cause) { return cause.second.faults; });
  if (json_) {
    Json summary = {{"causes", Json::object()},
                    {"valid", valid_},
                    {"invalid", invalid_},
                    {"valid_without_input", unheard_}};
    for (const auto& [code, count] : causes) {
      summary["causes"][code] = {{"faults", count.faults}, {"lines", count.rows}};
    }
    if (!error.empty()) {
      summary["error"] = error;
    }
    out_.write("]," + print_json(summary).substr(1) + '\n');
    return;
  }
  if (!error.empty() && valid_ + invalid_ == 0) {
    return;
  }
  if (!causes.empty()) {
    out_.write(fmt::format("\n{:>7} {:>7}  cause\n", "faults", "lines"));
  }
  for (const auto& [code, count] : causes) {
    out_.write(fmt::format("{:>7} {:>7}  {}\n", count.faults, count.rows, code));
  }
  out_.write(fmt::format("{} valid, {} invalid\n", valid_, invalid_));
  if (unheard_ > 0) {
    spdlog::info("{} of the valid had no input, so it was not checked that their values were said",
                 unheard_);
  }
}

}  // namespace espalier::cli
