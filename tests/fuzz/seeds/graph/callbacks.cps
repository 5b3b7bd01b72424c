export main(m: M, p: Ptr, n: I32, ret: cn(I32)) = times(n, each, last);
  L = load(print(store(m, p, 3), 42), p);
each(to: cn(I32)) = to(L.1);
last() = ret(L.1);
times(k: I32, f: cn(cn(I32)), r: cn()) = (r, go)[0 < k]();
go() = f(back);
back(x: I32) = times(k - 1, f, r);
