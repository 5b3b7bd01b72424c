// A pass plugin that runs the rules of rules.hpp on each function:
//
//   opt-19 -load-pass-plugin=libgraft-peephole.so -passes='graft-peephole<trace;max-steps=10>'
//   in.ll
#include "llvm_pass/plugin.hpp"

#include <cstddef>
#include <optional>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "llvm_pass/rules.hpp"

namespace llvm_pass {

bool search_peepholes(graft::attempt<graft::llvm_full_traits>& attempt) {
  return graft::search<peepholes>(attempt);
}

namespace {

constexpr const char* pass_name = "graft-peephole";

struct pass_options {
  bool trace = false;
  std::optional<std::size_t> max_steps;  // in each function
};

struct tracer {
  const llvm::Function& function;
  bool enabled;

  void on_rewrite(const graft::rule_info& rule) const {
    if (enabled) llvm::errs() << function.getName() << ": " << rule.name << '\n';
  }
};

struct peephole_pass : llvm::PassInfoMixin<peephole_pass> {
  pass_options options;

  static llvm::StringRef name() { return pass_name; }

  // For -print-pipeline-passes: the text that `parse_pass` reads.
  void printPipeline(llvm::raw_ostream& out,
                     llvm::function_ref<llvm::StringRef(llvm::StringRef)> /*names*/) const {
    out << pass_name;
    if (!options.trace && !options.max_steps) return;
    llvm::ListSeparator separator(";");
    out << '<';
    if (options.trace) out << separator << "trace";
    if (options.max_steps) out << separator << "max-steps=" << *options.max_steps;
    out << '>';
  }

  llvm::PreservedAnalyses run(llvm::Function& function,
                              llvm::FunctionAnalysisManager& analyses) const {
    graft::llvm_editor editor(analyses.getResult<llvm::AssumptionAnalysis>(function),
                              analyses.getResult<llvm::DominatorTreeAnalysis>(function));
    tracer trace{function, options.trace};
    const graft::in_place_result result = graft::rewrite_in_place<search_peepholes>(
        graft::llvm_instructions(function), graft::llvm_full_traits(editor),
        graft::observed_by(trace),
        options.max_steps ? graft::max_steps(*options.max_steps) : graft::budget{});
    if (result.reason == graft::stop_reason::budget && !options.max_steps) {
      llvm::errs() << pass_name << ": gave up on " << function.getName() << " after";
      for (const std::string_view rule : result.last_rules) llvm::errs() << ' ' << rule;
      llvm::errs() << '\n';
    }
    if (!result.changed()) return llvm::PreservedAnalyses::all();
    llvm::PreservedAnalyses preserved;
    preserved.preserveSet<llvm::CFGAnalyses>();
    return preserved;
  }
};

// Reads `graft-peephole` or `graft-peephole<option;option>`.
std::optional<pass_options> parse_pass(llvm::StringRef text) {
  pass_options options;
  if (!text.consume_front(pass_name)) return std::nullopt;
  if (!text.empty() && !(text.consume_front("<") && text.consume_back(">"))) return std::nullopt;
  for (const llvm::StringRef option : llvm::split(text, ';')) {
    llvm::StringRef number = option;
    std::size_t steps = 0;
    if (option == "trace") {
      options.trace = true;
    } else if (number.consume_front("max-steps=") && !number.getAsInteger(10, steps)) {
      options.max_steps = steps;
    } else if (!option.empty()) {
      llvm::errs() << pass_name << ": bad option '" << option
                   << "': expected trace or max-steps=N\n";
      return std::nullopt;
    }
  }
  return options;
}

void register_pass(llvm::PassBuilder& builder) {
  // Options such as -print-after look a pass up in this table.
  if (llvm::PassInstrumentationCallbacks* callbacks = builder.getPassInstrumentationCallbacks())
    callbacks->addClassToPassName(peephole_pass::name(), pass_name);
  builder.registerPipelineParsingCallback(
      [](llvm::StringRef text, llvm::FunctionPassManager& passes,
         llvm::ArrayRef<llvm::PassBuilder::PipelineElement> inner) {
        const std::optional<pass_options> options = inner.empty() ? parse_pass(text) : std::nullopt;
        if (options) passes.addPass(peephole_pass{{}, *options});
        return options.has_value();
      });
}

}  // namespace
}  // namespace llvm_pass

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, llvm_pass::pass_name, "0.1.0", llvm_pass::register_pass};
}
