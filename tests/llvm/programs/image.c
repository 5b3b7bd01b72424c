/* Stencils on a small picture: signed index arithmetic, clamps and selects. */
#include <stdint.h>
#include <stdio.h>

enum { width = 32, height = 24 };

static int smaller(int a, int b) { return a < b ? a : b; }
static int larger(int a, int b) { return a < b ? b : a; }
static int clamp(int value, int least, int most) { return smaller(larger(value, least), most); }
static int magnitude(int value) { return value < 0 ? -value : value; }
static int inside(int value, int limit) { return 0 <= value && !(value >= limit); }

static int pixel(const uint8_t* image, int x, int y) {
  return image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

void blur(const uint8_t* in, uint8_t* out) {
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      int sum = 2 * pixel(in, x, y) + 2 * pixel(in, x + 0, y + 0);
      sum += pixel(in, x - 1, y) + pixel(in, x + 1, y) + pixel(in, x, y - 1) + pixel(in, x, y + 1);
      out[y * width + x] = (uint8_t)((unsigned)(sum + 4) / 8);
    }
  }
}

static int weighted(const uint8_t* in, int x, int y, int dx, int dy, int weight) {
  return pixel(in, x + dx, y + dy) * weight;
}

void edges(const uint8_t* in, uint8_t* out) {
  for (int y = 1; y <= height; y++) {
    for (int x = 1; x <= width; x++) {
      int across = weighted(in, x - 1, y - 1, -1, 0, -1) + weighted(in, x - 1, y - 1, 0, 0, 0) +
                   weighted(in, x - 1, y - 1, 1, 0, 1);
      int down = weighted(in, x - 1, y - 1, 0, 1, 2) - weighted(in, x - 1, y - 1, 0, -1, 2);
      out[(y - 1) * width + x - 1] = (uint8_t)smaller(magnitude(across) + magnitude(down), 255);
    }
  }
}

int tile_sum(const uint8_t* image, int left, int top, int size) {
  int right = left + size, bottom = top + size, sum = 0;
  for (int y = 0; y < bottom - top; y++) {
    for (int x = 0; left + x < right; x++) {
      if (inside(left + x, width) && inside(top + y, height))
        sum += pixel(image, left + x, top + y);
    }
  }
  return sum / ((right - left) * size / size);
}

void line(uint8_t* image, int x, int y, int last_x, int last_y) {
  int dx = magnitude(last_x - x), dy = -magnitude(last_y - y), error = dx + dy;
  while (x - last_x != 0 || y - last_y != 0) {
    if (inside(x, width) && inside(y, height)) image[y * width + x] ^= 0xff;
    int twice = 2 * error;
    if (twice >= dy) error += dy, x += x < last_x ? 1 : -1;
    if (twice <= dx) error += dx, y += y < last_y ? 1 : -1;
  }
}

int main(void) {
  static uint8_t first[width * height], second[width * height];
  for (int i = 0; i < width * height; i++) first[i] = (uint8_t)(i * i / 7 + i % 13 * 16);
  for (int turn = 0; turn < 12; turn++) {
    line(first, turn - 3, 2 * turn, 35 - turn, 20 - 2 * turn);
    blur(first, second);
    edges(second, first);
    for (int tile = 0; tile < 9; tile++)
      printf(" %d", tile_sum(first, tile * 4 - 2, tile * 3 - 2, 5));
    printf("\n");
  }
  return 0;
}
