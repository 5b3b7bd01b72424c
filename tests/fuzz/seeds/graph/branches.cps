// Both branches use the one store, so --add-mem performs it before them. `double` is the argument
// of a primitive, and keeps its type.
export main(m: M, p: Ptr, x: I32, ret: cn(M, I32)) = (small, large)[9 < x]();
  S = store(m, p, fold(double, x));
small() = ret(S, 0);
large() = ret(L.0, L.1);
  L = load(S, p);
double(y: I32, k: cn(I32)) = k(y + y);
