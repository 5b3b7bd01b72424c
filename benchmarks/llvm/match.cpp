// The plugin's rules on the given modules, with graft and with llvm::PatternMatch: matching alone,
// the searches that the pass makes, and the whole pass over code that it has already rewritten.
// Fails unless the two sides agree. Prints how many attempts each of the three has made.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Local.h>
#define DEBUG_TYPE "peer"  // InstructionWorklist.h needs one
#include <llvm/Transforms/Utils/InstructionWorklist.h>

#include <graft/adapt/llvm.hpp>
#include <graft/check/detail/rule_table.hpp>
#include <graft/match/first_rule.hpp>
#include <graft/match/search.hpp>
#include <graft/rewrite/worklist.hpp>

#include "../../tests/llvm/instances.hpp"
#include "measured.hpp"
#include "peer.hpp"

using llvm_pass::peepholes;
using peer::found_rule;
using instruction_list = std::vector<llvm::Instruction*>;
using attempt = graft::attempt<graft::llvm_full_traits>;
using match_handler = decltype(attempt::on_match);

// For a caller that wants only to know the rule.
MEASURED void measured_graft(std::span<llvm::Instruction* const> instructions, found_rule* rules) {
  for (llvm::Instruction* instruction : instructions)
    *rules++ = graft::first_rule<peepholes>(instruction, graft::llvm_full_reader{});
}

MEASURED void measured_peer(std::span<llvm::Instruction* const> instructions, found_rule* rules) {
  for (llvm::Instruction* instruction : instructions) *rules++ = peer::first_rule(*instruction);
}

// No pass is written so, but it shows how much of the peer's cost is calls.
MEASURED [[gnu::flatten]] void measured_flat_peer(std::span<llvm::Instruction* const> instructions,
                                                  found_rule* rules) {
  for (llvm::Instruction* instruction : instructions) *rules++ = peer::first_rule(*instruction);
}

MEASURED bool measured_search(attempt& search) { return graft::search<peepholes>(search); }

MEASURED found_rule measured_peer_search(llvm::Instruction& root) { return peer::first_rule(root); }

namespace {

bool search_peepholes(attempt& search) { return graft::search<peepholes>(search); }

// The plugin's call of the driver, with `Search` as its search function.
template <const auto& Search>
graft::in_place_result run_pass(llvm::Function& function) {
  graft::llvm_editor editor;
  return graft::rewrite_in_place<Search>(graft::llvm_instructions(function),
                                         graft::llvm_full_traits(editor));
}

}  // namespace

// Both say whether they found anything to change.
MEASURED bool measured_pass(llvm::Function& function) {
  return run_pass<search_peepholes>(function).changed();
}

// The loop of a pass in the style of InstCombine, up to its first change.
MEASURED bool measured_peer_pass(llvm::Function& function) {
  const auto reachable = graft::llvm_instructions(function);
  llvm::InstructionWorklist worklist;
  worklist.reserve(reachable.size());
  for (llvm::Value* value : llvm::reverse(reachable))
    worklist.push(llvm::cast<llvm::Instruction>(value));
  while (!worklist.isEmpty()) {
    llvm::Instruction* next = worklist.removeOne();
    if (llvm::isInstructionTriviallyDead(next) || peer::first_rule(*next) != peer::no_rule)
      return true;
  }
  return false;
}

namespace {

llvm::StringRef name_of(found_rule rule) { return rule == peer::no_rule ? "no rule" : rule->name; }

void require_same(found_rule found, found_rule expected, llvm::Instruction* root) {
  if (name_of(found) == name_of(expected)) return;
  llvm::errs() << "found " << name_of(found) << ", and the peer " << name_of(expected) << ", for "
               << graft::to_string(root, graft::llvm_full_reader{}) << '\n';
  std::exit(EXIT_FAILURE);
}

// The counted search that is under way. A handler is a plain function, and so cannot hold it.
struct {
  match_handler driver = nullptr;  // null between searches
  found_rule first_match = peer::no_rule;
} counted;
std::size_t searches = 0;

// Callgrind stops counting here: the driver builds the result, which the peer has no code to do.
[[gnu::noinline]] bool uncounted_build(auto& search, const auto& action, auto& match) {
  if (counted.first_match == peer::no_rule) counted.first_match = action.rule;
  return counted.driver(search, action, match);
}

// Gives the peer each instruction that the driver searches, as it is at that moment. The searches
// on a result that is being built have no counterpart there, and are not counted.
bool compared_search(attempt& search) {
  auto* root = llvm::dyn_cast<llvm::Instruction>(search.root.origin);
  if (counted.driver != nullptr || !search.root.exists() || root == nullptr)
    return search_peepholes(search);
  const found_rule expected = measured_peer_search(*root);
  counted = {std::exchange(search.on_match, uncounted_build), peer::no_rule};
  const bool applied = measured_search(search);
  search.on_match = std::exchange(counted.driver, nullptr);
  require_same(counted.first_match, expected, root);
  ++searches;
  return applied;
}

instruction_list instructions_of(std::span<llvm::Function* const> functions) {
  instruction_list instructions;
  for (llvm::Function* function : functions) {
    for (llvm::Value* value : graft::llvm_instructions(*function))
      instructions.push_back(llvm::cast<llvm::Instruction>(value));
  }
  return instructions;
}

void compare_matching(const instruction_list& instructions) {
  std::vector<found_rule> expected(instructions.size());
  measured_peer(instructions, expected.data());
  for (const auto matcher : {measured_graft, measured_flat_peer}) {
    std::vector<found_rule> found(instructions.size());
    matcher(instructions, found.data());
    for (std::size_t i = 0; i < instructions.size(); ++i)
      require_same(found[i], expected[i], instructions[i]);
  }
}

// Real code reaches only some rules, so the two are also compared on instances of all.
void compare_on_instances(llvm::LLVMContext& context) {
  llvm::Module module("instances", context);
  std::vector<llvm::Function*> functions;
  support::random random(1);
  graft::detail::check::lowering lower_rule(graft::detail::check::table_for(peepholes));
  for (std::size_t index = 0; index < peepholes.size(); ++index) {
    const auto& rule = lower_rule(static_cast<int>(index));
    for (int i = 0; i < 300; ++i) {
      if (llvm::Function* made = llvm_tests::instance_maker(module, rule, random).make())
        functions.push_back(made);
    }
  }
  compare_matching(instructions_of(functions));
}

}  // namespace

int main(int argc, char** argv) {
  llvm::LLVMContext context;
  if (argc == 1) compare_on_instances(context);

  std::vector<std::unique_ptr<llvm::Module>> modules;
  std::vector<llvm::Function*> functions;
  for (const char* path : std::span(argv + 1, argv + argc)) {
    llvm::SMDiagnostic error;
    if (modules.emplace_back(llvm::parseIRFile(path, error, context)) == nullptr) {
      error.print(argv[0], llvm::errs());
      return 2;
    }
    for (llvm::Function& function : *modules.back()) {
      if (!function.isDeclaration()) functions.push_back(&function);
    }
  }

  const instruction_list given = instructions_of(functions);
  compare_matching(given);
  for (llvm::Function* function : functions) {
    run_pass<compared_search>(*function);
    if (!measured_pass(*function) && !measured_peer_pass(*function)) continue;
    llvm::errs() << "the pass has left work to do in " << function->getName() << '\n';
    return EXIT_FAILURE;
  }
  std::printf("%zu %zu %zu\n", given.size(), searches, instructions_of(functions).size());
}
