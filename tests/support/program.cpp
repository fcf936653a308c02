#include "support/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <format>
#include <sstream>

#include "io/file.h"
#include "support/files.h"

namespace espalier::test {
namespace {

/// Starts a command on these standard streams, and closes our copies of them.
pid_t spawn(std::vector<std::string> arguments, std::array<int, 3> streams) {
  std::vector<char*> argv;
  std::ranges::transform(arguments, std::back_inserter(argv),
                         [](std::string& word) { return word.data(); });
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    posix_spawn_file_actions_adddup2(&actions, streams[number], number);
  }
  pid_t process = 0;
  errno = posix_spawn(&process, argv[0], &actions, nullptr, argv.data(), environ);
  if (errno != 0) {
    throw_file_error("run", argv[0]);
  }
  posix_spawn_file_actions_destroy(&actions);
  std::ranges::for_each(streams, close);
  return process;
}

std::vector<std::string> with_program(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), ESPALIER_PROGRAM);
  return arguments;
}

Finished run(const std::vector<std::string>& command, const std::string& input) {
  const Folder folder;
  const auto stream = [&](const char* name, const std::string& bytes) {
    return open(folder.write(name, bytes).c_str(), O_RDWR | O_CLOEXEC);
  };
  int status = 0;
  waitpid(spawn(command, {stream("in", input), stream("out", ""), stream("err", "")}), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(folder / "out"),
          read_file(folder / "err")};
}

}  // namespace

std::vector<std::string> Finished::lines() const {
  std::vector<std::string> all;
  std::istringstream stream(out);
  for (std::string line; std::getline(stream, line);) {
    all.push_back(line);
  }
  return all;
}

std::vector<Json> Finished::records() const {
  std::vector<Json> all;
  std::ranges::transform(lines(), std::back_inserter(all),
                         [](const std::string& line) { return Json::parse(line); });
  return all;
}

Finished espalier(const std::vector<std::string>& arguments, const std::string& input) {
  return run(with_program(arguments), input);
}

Finished shell(const std::string& folder, const std::string& script) {
  // A caller's ignored signals would be passed on.
  return run({"/usr/bin/env", "--default-signal", "--chdir", folder,
              std::string("espalier=") + ESPALIER_PROGRAM, "bash", "-c", script},
             "");
}

std::vector<std::string> listed_faults(const Json& verdict) {
  std::vector<std::string> faults;
  for (const Json& fault : verdict["faults"]) {
    faults.push_back(std::format("{} {} {} {}", fault.value("line", 0), fault.value("path", ""),
                                 fault.value("code", ""), fault.value("suggestion", "-")));
  }
  return faults;
}

Conversation::Conversation(const std::vector<std::string>& arguments) {
  std::array<int, 2> in = {};
  std::array<int, 2> out = {};
  if (pipe2(in.data(), O_CLOEXEC) != 0 || pipe2(out.data(), O_CLOEXEC) != 0) {
    throw_file_error("open", "a pipe");
  }
  process_ = spawn(with_program(arguments), {in[0], out[1], dup(STDERR_FILENO)});
  to_ = in[1];
  from_ = out[0];
}

Conversation::~Conversation() {
  close(to_);
  waitpid(process_, nullptr, 0);
  close(from_);
}

std::string Conversation::ask(const std::string& line) {
  dprintf(to_, "%s\n", line.c_str());
  std::string answer;
  for (char byte = 0; read(from_, &byte, 1) == 1 && byte != '\n';) {
    answer += byte;
  }
  return answer;
}

}  // namespace espalier::test
