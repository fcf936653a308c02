#include "cli/report.h"

#include <spdlog/spdlog.h>

#include "decoder/gpu.h"
#include "io/quoting.h"

namespace espalier::cli {

void Report::add(const Problem& problem) {
  if (problem.severity == Problem::Severity::note) {
    spdlog::info("{}: {}", printable(problem.place), problem.message);
    return;
  }
  constexpr std::size_t shown = 10;
  const bool error = problem.severity == Problem::Severity::error;
  failed_ |= error;
  if (++(error ? errors_ : warnings_) > shown && !spdlog::should_log(spdlog::level::debug)) {
    ++hidden_;
    return;
  }
  spdlog::log(error ? spdlog::level::err : spdlog::level::warn, "{}: {}", printable(problem.place),
              problem.message);
}

void Report::add(const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) {
    add(problem);
  }
  summarize();
}

void Report::summarize() {
  const std::string counts =
      fmt::format("{} error{} and {} warning{}", errors_, errors_ == 1 ? "" : "s", warnings_,
                  warnings_ == 1 ? "" : "s");
  if (hidden_ > 0) {
    spdlog::warn("{} more not shown, of {}; --verbose shows all", hidden_, counts);
  } else if (errors_ + warnings_ > 1) {
    spdlog::warn("{} in all", counts);
  }
  warnings_ = errors_ = hidden_ = 0;
}

void log_device(const std::string& message) {
  spdlog::log(cuda::has_driver() ? spdlog::level::info : spdlog::level::debug, "{}", message);
}

}  // namespace espalier::cli
