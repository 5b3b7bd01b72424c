func.func @sample(%n: i32, %m: i32, %cells: memref<4xi32>, %i: index) -> i32 {
  %c3 = arith.constant 3 : i32
  %thrice = arith.muli %n, %c3 : i32
  %sum = arith.addi %thrice, %n : i32
  %low, %high = arith.mului_extended %sum, %m : i32
  %less = arith.cmpi slt, %low, %m : i32
  %picked = scf.if %less -> i32 {
    scf.yield %low : i32
  } else {
    scf.yield %m : i32
  }
  %old = memref.load %cells[%i] : memref<4xi32>
  memref.store %old, %cells[%i] : memref<4xi32>
  return %picked : i32
}
