@0xb7e2d94a6c1f3085;

interface Sums {
  add @0 (a :Int32, b :Int32) -> (sum :Int32);
  addEnds @1 (bytes :Data) -> (sum :Int32);
}
