/* Vectors, and integers of unusual widths. */
#include <stdint.h>
#include <stdio.h>

typedef uint32_t lanes __attribute__((vector_size(16)));
typedef unsigned __int128 wide;
typedef unsigned _BitInt(256) huge;
typedef unsigned _BitInt(3) tiny;

lanes mix_lanes(lanes a, lanes b) {
  const lanes steps = {1, 2, 4, 8};
  lanes rotated = a << 7 | a >> 25;
  lanes mask = (lanes)(a + 5 == 9) | (lanes)(b > 0);
  return (rotated + 3 + 4) * 8 + (a + b - b) / 16 + (b * steps + 0) + (mask & ~a & ~b) + (b ^ b);
}

wide mix_wide(wide a, uint64_t b) {
  const wide top = (wide)1 << 100;
  wide product = a * b + top + top;
  return (product << 40 >> 40) + (a - (a - b)) * 4 + (product ^ product) + (a << 64 | a >> 64);
}

uint64_t mix_huge(uint64_t a, uint64_t b) {
  huge value = (huge)a << 100 << 100 | (huge)b << 64 | a;
  value = (value << 3 | value >> 253) - b + b;
  return (uint64_t)(value >> 190) ^ (uint64_t)(value >> 60);
}

unsigned mix_tiny(unsigned seed) {
  tiny value = (tiny)seed;
  tiny next = (tiny)(value + (tiny)5) + (tiny)6;
  return (unsigned)(tiny)(next * (tiny)4) + (unsigned)(tiny)((tiny)(value << 1) << 2) +
         (uint8_t)next;
}

int main(void) {
  lanes a = {4, 0, 0x80000000u, 77}, b = {0, 1, 0xffffffffu, 12345};
  wide number = 0x123456789abcdefu;
  for (unsigned turn = 0; turn < 30; turn++) {
    lanes mixed = mix_lanes(a, b);
    b = a;
    a = mixed;
    number = mix_wide(number, a[turn % 4]);
    uint64_t high = (uint64_t)(number >> 64), low = (uint64_t)number;
    printf("%x %x %x %x %llx %llx %llx %u\n", a[0], a[1], a[2], a[3], (unsigned long long)high,
           (unsigned long long)low, (unsigned long long)mix_huge(high, low), mix_tiny(turn));
  }
  return 0;
}
