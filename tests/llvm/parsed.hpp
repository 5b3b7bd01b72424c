// A module read from text, whose function `@f` the tests rewrite.
#pragma once

#include <memory>
#include <string>

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <graft/adapt/llvm.hpp>

#include "support/catch.hpp"

namespace llvm_tests {

template <class Printable>
std::string text_of(const Printable& printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

struct parsed {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function;
  graft::llvm_editor editor;

  explicit parsed(const std::string& text) {
    llvm::SMDiagnostic error;
    module = llvm::parseAssemblyString(text, error, context);
    if (module == nullptr) FAIL(error.getMessage().str() << " in\n" << text);
    function = module->getFunction("f");
  }

  llvm::Value* operator[](const char* name) const {
    return function->getValueSymbolTable()->lookup(name);
  }

  template <const auto& Rules, class Traits = graft::llvm_full_traits, class... Options>
  graft::in_place_result rewrite(const Options&... options) {
    const graft::in_place_result result = graft::rewrite_in_place<Rules>(
        graft::llvm_instructions(*function), Traits(editor), options...);
    REQUIRE_FALSE(llvm::verifyModule(*module, &llvm::errs()));
    return result;
  }

  // The instructions on one line.
  std::string code() const {
    std::string line;
    for (const llvm::BasicBlock& block : *function) {
      for (const llvm::Instruction& instruction : block)
        line += (line.empty() ? "" : "; ") + text_of(instruction).substr(2);
    }
    return line;
  }
};

}  // namespace llvm_tests
