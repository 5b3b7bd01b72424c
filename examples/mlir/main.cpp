// graft-mlir-opt: mlir-opt with one more pass, which runs the rules of rules.hpp.
//
//   graft-mlir-opt --graft-peephole examples/mlir/sample.mlir

#include <string>

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <graft/adapt/mlir.hpp>

#include "rules.hpp"

namespace mlir_example {
namespace {

struct traits : graft::mlir_traits<graft::mlir_op<if_else, mlir::scf::IfOp>,
                                   graft::mlir_op<load, mlir::memref::LoadOp>,
                                   graft::mlir_op<store, mlir::memref::StoreOp>> {
  using mlir_traits::mlir_traits;

  // Then nothing can have written to memory between the two.
  static bool is_just_before(node first, node second) {
    return first.operation()->getNextNode() == second.operation();
  }
};

// One compiled copy of the rules serves both drivers.
bool search_rules(graft::attempt<traits>& attempt) { return graft::search<all_rules>(attempt); }

struct tracer {
  bool enabled;

  void on_rewrite(const graft::rule_info& rule) const {
    // One write, since functions may be rewritten side by side.
    if (enabled) llvm::errs() << std::string(rule.name) + '\n';
  }
};

struct peephole_pass : mlir::PassWrapper<peephole_pass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(peephole_pass)

  peephole_pass() = default;
  peephole_pass(const peephole_pass& other) : PassWrapper(other) {}

  llvm::StringRef getArgument() const override { return "graft-peephole"; }
  llvm::StringRef getDescription() const override { return "Apply graft's example rules"; }

  // A rule declines if the dialect of its result is not loaded.
  void getDependentDialects(mlir::DialectRegistry& registry) const override {
    registry.insert<mlir::arith::ArithDialect>();
  }

  void runOnOperation() override {
    const tracer observer{trace};
    if (!(worklist ? run_worklist(observer) : run_greedy_driver(observer))) {
      getOperation()->emitError("graft-peephole: the rules did not come to an end");
      signalPassFailure();
    }
  }

  bool run_greedy_driver(const tracer& observer) {
    mlir::RewritePatternSet patterns(&getContext());
    graft::add_mlir_patterns<search_rules, traits>(patterns, 1, graft::observed_by(observer));
    if (canonicalize) {
      for (const mlir::RegisteredOperationName name : getContext().getRegisteredOperations())
        name.getCanonicalizationPatterns(patterns, &getContext());
    }
    return mlir::succeeded(mlir::applyPatternsAndFoldGreedily(getOperation(), std::move(patterns)));
  }

  bool run_worklist(const tracer& observer) {
    mlir::IRRewriter rewriter(&getContext());
    graft::mlir_editor editor(rewriter);
    const graft::in_place_result result = graft::rewrite_in_place<search_rules>(
        graft::mlir_operations(getOperation()), traits(editor), graft::observed_by(observer));
    return result.reason == graft::stop_reason::done;
  }

  Option<bool> worklist{*this, "worklist",
                        llvm::cl::desc("Use graft's worklist in place of the greedy driver")};
  Option<bool> canonicalize{
      *this, "canonicalize",
      llvm::cl::desc("Give the greedy driver MLIR's canonicalization patterns as well")};
  Option<bool> trace{*this, "trace", llvm::cl::desc("Print the name of each rule that fires")};
};

}  // namespace
}  // namespace mlir_example

int main(int argc, char** argv) {
  mlir::PassRegistration<mlir_example::peephole_pass>();
  mlir::DialectRegistry dialects;
  dialects.insert<mlir::arith::ArithDialect, mlir::func::FuncDialect, mlir::memref::MemRefDialect,
                  mlir::scf::SCFDialect>();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "graft's MLIR example", dialects));
}
