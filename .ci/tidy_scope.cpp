// A plugin for `clang-tidy --load` that spares its checks the code that has nothing to tell them:
// system headers, whose findings are never shown, and instantiations that repeat an earlier one.
// Everything is still parsed and instantiated, and every template is checked as written.
//
// If TIDY_CHECKED_ELSEWHERE is set, another run checks the files whose paths contain it. Only the
// instantiations of their functions are then checked here.
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

// A class counts as the place where it is written, whatever its template arguments, and as whether
// it is cheap to copy.
llvm::hash_code shape_of(clang::QualType written) {
  if (written.isNull()) return {0};
  const clang::QualType type = written.getCanonicalType();
  const auto outer = llvm::hash_combine(type->getTypeClass(), type.getCVRQualifiers());
  if (const auto* builtin = type->getAs<clang::BuiltinType>())
    return llvm::hash_combine(outer, builtin->getKind());
  if (const clang::TagDecl* tag = type->getAsTagDecl()) {
    const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(tag);
    const bool cheap = record && record->hasDefinition() && record->isTriviallyCopyable();
    return llvm::hash_combine(outer, tag->getLocation().getRawEncoding(), cheap);
  }
  return llvm::hash_combine(outer, shape_of(type->getPointeeType()));
}

// Which statements there are, where they are written, their types, and what they name.
llvm::hash_code shape_of(const clang::Stmt* code) {
  if (code == nullptr) return {0};
  llvm::hash_code shape = llvm::hash_value(code->getStmtClass());
  if (const auto* value = llvm::dyn_cast<clang::Expr>(code))
    shape = llvm::hash_combine(shape, value->getValueKind(), shape_of(value->getType()));
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(code)) {
    shape = llvm::hash_combine(shape, name->getLocation().getRawEncoding(),
                               name->getDecl()->getLocation().getRawEncoding());
  }
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(code))
    shape = llvm::hash_combine(shape, member->getMemberDecl()->getLocation().getRawEncoding());
  // The value of a template argument is not written here.
  if (llvm::isa<clang::SubstNonTypeTemplateParmExpr>(code)) return shape;
  for (const clang::Stmt* part : code->children())
    shape = llvm::hash_combine(shape, shape_of(part));
  return shape;
}

llvm::hash_code shape_of(const clang::FunctionDecl& function) {
  llvm::hash_code shape =
      llvm::hash_combine(function.getLocation().getRawEncoding(),
                         shape_of(function.getReturnType()), shape_of(function.getBody()));
  for (const clang::ParmVarDecl* parameter : function.parameters())
    shape = llvm::hash_combine(shape, shape_of(parameter->getType()));
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function)) {
    for (const clang::CXXCtorInitializer* initialiser : constructor->inits())
      shape = llvm::hash_combine(shape, shape_of(initialiser->getInit()));
  }
  return shape;
}

class pruner : public clang::ASTConsumer {
 public:
  // Clang hands over each function that it instantiates in this way.
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* own : group) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(own);
      if (function && function->isTemplateInstantiation()) instantiations_.push_back(function);
    }
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    const clang::SourceManager& sources = context.getSourceManager();
    const char* elsewhere = std::getenv("TIDY_CHECKED_ELSEWHERE");
    const auto is_ours = [&](const clang::Decl* own) {
      return !sources.isInSystemHeader(own->getLocation());
    };
    const auto is_elsewhere = [&](const clang::Decl* own) {
      return elsewhere != nullptr &&
             sources.getFilename(sources.getExpansionLoc(own->getLocation())).contains(elsewhere);
    };
    std::vector<clang::Decl*> scope;
    for (clang::Decl* own : context.getTranslationUnitDecl()->decls()) {
      if (is_ours(own) && !is_elsewhere(own)) scope.push_back(own);
    }

    std::unordered_set<std::size_t> seen;
    for (clang::FunctionDecl* function : instantiations_) {
      if (!is_ours(function) || !function->doesThisDeclarationHaveABody()) continue;
      const bool is_new = seen.insert(shape_of(*function)).second;
      if (is_elsewhere(function)) {
        if (is_new) scope.push_back(function);
      } else if (!is_new && may_be_emptied(*function)) {
        function->setBody(nullptr);
      }
    }
    context.setTraversalScope(scope);
  }

 private:
  // Checks expect a body behind a lambda, and behind a constructor's initialisers.
  static bool may_be_emptied(const clang::FunctionDecl& function) {
    const auto* owner = llvm::dyn_cast<clang::CXXRecordDecl>(function.getParent());
    return !function.isDefaulted() && !llvm::isa<clang::CXXConstructorDecl>(function) &&
           !(owner && owner->isLambda());
  }

  std::vector<clang::FunctionDecl*> instantiations_;
};

class before_the_checks : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<pruner>();
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& /*arguments*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<before_the_checks> registered("tidy-scope", "");

}  // namespace
