// Runs a program on some input and collects what it prints. No shell is involved.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

extern "C" char** environ;

namespace graft::detail::check {

struct process_output {
  std::string text;
  std::string error;  // why it did not start
};

// Files stand in for pipes, so neither side can block the other.
inline process_output run_process(std::vector<std::string> command, const std::string& input) {
  struct closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  const auto failure = [](int code) {
    return process_output{{}, std::generic_category().message(code)};
  };
  const std::unique_ptr<std::FILE, closer> in(std::tmpfile());
  const std::unique_ptr<std::FILE, closer> out(std::tmpfile());
  // The names in parentheses are macros in a plugin for GCC.
  if (!in || !out || (std::fwrite)(input.data(), 1, input.size(), in.get()) != input.size() ||
      (std::fflush)(in.get()) != 0 || lseek(fileno(in.get()), 0, SEEK_SET) != 0) {
    return failure(errno);
  }
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();

  posix_spawn_file_actions_t actions;
  if (const int code = posix_spawn_file_actions_init(&actions); code != 0) return failure(code);
  int code = posix_spawn_file_actions_adddup2(&actions, fileno(in.get()), STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (code == 0) code = posix_spawn_file_actions_adddup2(&actions, fileno(out.get()), stream);
  }
  pid_t child = 0;
  if (code == 0)
    code = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) return failure(code);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;

  process_output output;
  if (std::fseek(out.get(), 0, SEEK_SET) != 0) return failure(errno);
  for (int letter = (std::fgetc)(out.get()); letter != EOF; letter = (std::fgetc)(out.get()))
    output.text += static_cast<char>(letter);
  return output;
}

}  // namespace graft::detail::check
