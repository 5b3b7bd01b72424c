// Prints the squares below n * n and returns their sum. No continuation but `main` has a memory
// parameter, and the effects take placeholders. Try: --add-mem --simplify --run --inputs 4
export main(m: M, n: I32, ret: cn(I32)) = loop(0, 0);
loop(i: I32, sum: I32) = (done, step)[i < n]();
step() = next(print(⊥, square * 1));
  square = i * i;
next(printed: M) = loop(i + 1, sum + square + 0);
done() = ret(sum);
