/* Checksums and generators: unsigned arithmetic, shifts, masks and narrow types. */
#include <stdint.h>
#include <stdio.h>

static uint32_t rotate(uint32_t word, int count) { return word << count | word >> (32 - count); }
static uint8_t byte_of(uint32_t word, int index) { return (uint8_t)(word >> index * 8); }
static uint32_t low_bits(uint32_t word, int count) { return word << (32 - count) >> (32 - count); }
static uint32_t align_down(uint32_t size, int log) { return size >> log << log; }
static uint32_t neither(uint32_t first, uint32_t second) { return ~first & ~second; }

uint32_t next_random(uint32_t* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return *state;
}

uint32_t crc(const uint8_t* data, unsigned size) {
  uint32_t sum = ~0u;
  for (unsigned i = 0; i < size; i++) {
    sum ^= data[i];
    for (int bit = 0; bit < 8; bit++) sum = sum / 2 ^ (0xedb88320u & -(sum % 2));
  }
  return ~sum;
}

uint32_t two_sums(const uint8_t* data, unsigned size) {
  uint32_t low = 1, high = 0;
  for (unsigned i = 0; i < size; i++) {
    low += data[i];
    low -= low / 65521 * 65521;
    high = (high + low) % 65521;
  }
  return high * 65536 + low;
}

uint32_t string_hash(const uint8_t* data, unsigned size) {
  uint32_t hash = 5381;
  while (size-- > 0) hash = hash * 32 + hash + *data++;
  return hash;
}

void stir(uint32_t* words) {
  for (int round = 0; round < 4; round++) {
    words[0] += words[1];
    words[3] = rotate(words[3] ^ words[0], 16);
    words[2] += words[3];
    words[1] = rotate(words[1] ^ words[2], 12);
    words[0] += neither(words[1], words[2]) + low_bits(words[3], 11) + align_down(words[2], 4);
  }
}

uint32_t bit_tricks(uint32_t a, uint32_t b) {
  uint32_t sum = (a & b) + (a | b);
  uint32_t differing = (a | b) - (a & b);
  uint32_t fields = (a & 0xff00) | (a & 0x00f0);
  uint32_t restored = (a ^ b) ^ b;
  uint32_t negated = ~a + 1;
  return sum * 3 + differing * 5 + fields * 7 + restored * 11 + negated * 13 + ((b | 0x100) & 0xff);
}

unsigned encode(const uint8_t* data, unsigned size, char* out) {
  unsigned length = 0;
  for (unsigned i = 0; i + 2 < size; i += 3) {
    uint32_t group = (uint32_t)data[i] << 8 << 8 | (uint32_t)data[i + 1] << 8 | data[i + 2];
    for (int shift = 18; shift >= 0; shift -= 6)
      out[length++] = (char)('0' + (group >> shift) % 64);
  }
  out[length] = 0;
  return length;
}

int main(void) {
  uint32_t state = 2463534242u, words[4];
  uint8_t data[48];
  char text[80];
  for (int turn = 0; turn < 40; turn++) {
    for (int i = 0; i < 48; i++) data[i] = byte_of(next_random(&state), i % 4);
    for (int i = 0; i < 4; i++) words[i] = next_random(&state);
    stir(words);
    unsigned length = encode(data, 48, text);
    printf("%x %x %x %x %x %u %s\n", crc(data, 48), two_sums(data, 48), string_hash(data, 48),
           words[0], bit_tricks(words[1], words[2]), length, text);
  }
  return 0;
}
