#pragma once

#include <map>
#include <string>
#include <vector>

#include "grammar/validator.h"
#include "io/file.h"

namespace espalier::cli {

/// Writes each fault that `validate` finds as it comes, and then the counts: as text, or as one
/// JSON object.
class Verdicts {
 public:
  explicit Verdicts(bool json);

  /// `faults` are all that one row has. `heard` is whether it had an input to check values against.
  void add(const std::string& file, std::size_t line, const std::vector<Violation>& faults,
           bool heard);
  /// `error` is why the run stopped early, if it did.
  void finish(const std::string& error = "");

  bool all_valid() const { return invalid_ == 0; }

 private:
  struct Count {
    std::size_t faults = 0;
    std::size_t rows = 0;
  };

  std::string print(const std::string& file, std::size_t line, const Violation& fault) const;

  OutputFile out_{"-"};
  bool json_;
  std::map<std::string, Count> causes_;
  std::size_t valid_ = 0;
  std::size_t invalid_ = 0;
  std::size_t unheard_ = 0;
};

}  // namespace espalier::cli
