export main(m: M, n: I32, ret: cn(M, I32)) = ret(print(A.0, square(n) - pair.1), (1, 2, 3)[2_3]);
  A = alloc(⊤);
  pair = (1.5, iterate(3)(step, -4), 3n);
square(x: I32) -> I32 = x * x;
step(i: I32, k: cn(I32)) = k(params.0);
export sized(t: (n: Nat, [n]I32), f: Bool -> Idx 3, done: cn((n: Nat, [n]I32))) = done(t);
export outside(flag: Bool, xs: [2]F32);
