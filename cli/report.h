#pragma once

#include <cstddef>
#include <vector>

#include "records/record.h"

namespace espalier::cli {

/// Logs what is wrong with single rows, and remembers whether any failed.
class Report {
 public:
  /// Past the first few of each severity, problems are shown only with --verbose.
  void add(const Problem& problem);
  void add(const std::vector<Problem>& problems);

  /// Notes a failure that the command's own output shows.
  void fail() { failed_ = true; }

  /// Says how many problems there were, and how many were not shown, since the last call.
  void summarize();

  bool failed() const { return failed_; }

 private:
  std::size_t warnings_ = 0;
  std::size_t errors_ = 0;
  std::size_t hidden_ = 0;
  bool failed_ = false;
};

/// Logs where the work was done. On a machine with no GPU, only --verbose shows it.
void log_device(const std::string& message);

}  // namespace espalier::cli
