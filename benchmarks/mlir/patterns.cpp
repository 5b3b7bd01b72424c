// Runs MLIR's greedy driver on a module, with the example's peepholes as graft's patterns or as
// hand-written ones, and prints the result.
//
//   mlir_patterns graft|peer FILE

#include <string_view>

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <graft/adapt/mlir.hpp>

#include "measured.hpp"
#include "mlir/rules.hpp"
#include "peer.hpp"

MEASURED bool measured_driver(mlir::ModuleOp module,
                              const mlir::FrozenRewritePatternSet& patterns) {
  return mlir::succeeded(mlir::applyPatternsAndFoldGreedily(module, patterns));
}

int main(int argc, char** argv) {
  if (argc != 3) return llvm::errs() << "usage: mlir_patterns graft|peer FILE\n", 2;
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::arith::ArithDialect, mlir::func::FuncDialect>();
  const auto module = mlir::parseSourceFile<mlir::ModuleOp>(argv[2], &context);
  if (!module) return 1;

  mlir::RewritePatternSet patterns(&context);
  if (std::string_view(argv[1]) == "graft") {
    graft::add_mlir_patterns<mlir_example::peepholes>(patterns);
  } else {
    peer::add_patterns(patterns);
  }
  if (!measured_driver(*module, std::move(patterns))) return 1;
  module.get().print(llvm::outs());
}
