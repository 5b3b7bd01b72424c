// Finds the first rule of the plugin that applies to each instruction of the given modules, with
// graft and with llvm::PatternMatch, and fails unless the two agree. Nothing is rewritten.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <span>
#include <vector>

#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <graft/adapt/llvm.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/match/first_rule.hpp>
#include <graft/match/search.hpp>
#include <graft/rewrite/drivers.hpp>

#include "../../tests/llvm/instances.hpp"
#include "measured.hpp"
#include "peer.hpp"

using llvm_pass::peepholes;
using peer::found_rule;
using instruction_list = std::vector<llvm::Instruction*>;

// For a caller that wants only to know the rule.
MEASURED void measured_graft(std::span<llvm::Instruction* const> instructions, found_rule* rules) {
  for (llvm::Instruction* instruction : instructions)
    *rules++ = graft::first_rule<peepholes>(instruction, graft::llvm_full_reader{});
}

// The plugin's search function. Only a driver can call it.
MEASURED bool measured_search(graft::attempt<graft::llvm_full_traits>& attempt) {
  return graft::search<peepholes>(attempt);
}

MEASURED void measured_peer(std::span<llvm::Instruction* const> instructions, found_rule* rules) {
  for (llvm::Instruction* instruction : instructions) *rules++ = peer::first_rule(*instruction);
}

// No pass is written so, but it shows how much of the peer's cost is calls.
MEASURED [[gnu::flatten]] void measured_flat_peer(std::span<llvm::Instruction* const> instructions,
                                                  found_rule* rules) {
  for (llvm::Instruction* instruction : instructions) *rules++ = peer::first_rule(*instruction);
}

namespace {

void collect(llvm::Function& function, instruction_list& instructions) {
  for (llvm::Value* value : graft::llvm_instructions(function))
    instructions.push_back(llvm::cast<llvm::Instruction>(value));
}

// Real code reaches only some rules, so the two are also compared on instances of all.
void collect_instances(llvm::Module& module, instruction_list& instructions) {
  support::random random(1);
  graft::detail::check::lowering lower_rule(graft::detail::check::table_for(peepholes));
  for (std::size_t index = 0; index < peepholes.size(); ++index) {
    const auto& rule = lower_rule(static_cast<int>(index));
    for (int i = 0; i < 300; ++i) {
      if (llvm::Function* made = llvm_tests::instance_maker(module, rule, random).make())
        collect(*made, instructions);
    }
  }
}

bool last_search_found = false;
bool noting_search(graft::attempt<graft::llvm_full_traits>& attempt) {
  return last_search_found = measured_search(attempt);
}

// With no step to spend, the driver ends the search at the first match and builds nothing.
bool search_finds_rule(llvm::Value* instruction, const graft::llvm_full_traits& traits) {
  last_search_found = false;
  const auto result = graft::rewrite_root<noting_search>(instruction, traits, graft::max_steps(0));
  return result.node == instruction && last_search_found;
}

llvm::StringRef name_of(found_rule rule) { return rule == peer::no_rule ? "no rule" : rule->name; }

}  // namespace

int main(int argc, char** argv) {
  llvm::LLVMContext context;
  std::vector<std::unique_ptr<llvm::Module>> modules;
  instruction_list instructions;
  for (const char* path : std::span(argv + 1, argv + argc)) {
    llvm::SMDiagnostic error;
    if (modules.emplace_back(llvm::parseIRFile(path, error, context)) == nullptr) {
      error.print(argv[0], llvm::errs());
      return 2;
    }
    for (llvm::Function& function : *modules.back()) collect(function, instructions);
  }
  if (modules.empty())
    collect_instances(*modules.emplace_back(std::make_unique<llvm::Module>("instances", context)),
                      instructions);

  std::vector<found_rule> expected(instructions.size());
  measured_peer(instructions, expected.data());
  for (const auto matcher : {measured_graft, measured_flat_peer}) {
    std::vector<found_rule> found(instructions.size());
    matcher(instructions, found.data());
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      if (name_of(found[i]) == name_of(expected[i])) continue;
      llvm::errs() << "found " << name_of(found[i]) << ", and the peer " << name_of(expected[i])
                   << ", for " << graft::to_string(instructions[i], graft::llvm_full_reader{})
                   << '\n';
      return 1;
    }
  }
  graft::llvm_editor editor;
  const graft::llvm_full_traits traits(editor);
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    if (search_finds_rule(instructions[i], traits) == (expected[i] != peer::no_rule)) continue;
    llvm::errs() << "the search disagrees with the peer, which found " << name_of(expected[i])
                 << ", for " << graft::to_string(instructions[i], graft::llvm_full_reader{})
                 << '\n';
    return 1;
  }
  const auto failures = std::count(expected.begin(), expected.end(), peer::no_rule);
  std::printf("%zu %td\n", expected.size(), std::ssize(expected) - failures);
}
