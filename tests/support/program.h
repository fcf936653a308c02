#pragma once

#include <sys/types.h>
#include <string>
#include <vector>

#include "records/record_json.h"

namespace espalier::test {

struct Finished {
  int status = -1;
  std::string out;
  std::string err;

  std::vector<std::string> lines() const;
  std::vector<Json> records() const;
};

/// Runs the real program to its end, with `input` as its standard input.
Finished espalier(const std::vector<std::string>& arguments, const std::string& input = "");

/// Runs a bash script in `folder`, in which `$espalier` is the real program.
Finished shell(const std::string& folder, const std::string& script);

/// The faults in what `validate --json` writes, each as its line, path, code and suggestion.
std::vector<std::string> listed_faults(const Json& verdict);

/// The real program, with pipes to and from it that stay open.
class Conversation {
 public:
  explicit Conversation(const std::vector<std::string>& arguments);
  ~Conversation();

  /// Sends one line and waits for one.
  std::string ask(const std::string& line);

 private:
  pid_t process_;
  int to_;
  int from_;
};

}  // namespace espalier::test
