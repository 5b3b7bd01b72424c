/* A heap, a bit set, a ring and a calendar: pointers, division, and booleans. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct heap {
  size_t size;
  long items[128];
};

static size_t parent_of(size_t index) { return (index - 1) / 2; }
static size_t left_of(size_t index) { return index * 2 + 1; }
static bool is_empty(const struct heap* heap) { return !(heap->size > 0); }

void push(struct heap* heap, long item) {
  size_t at = heap->size++;
  for (; at > 0 && heap->items[parent_of(at)] > item; at = parent_of(at))
    heap->items[at] = heap->items[parent_of(at)];
  heap->items[at] = item;
}

long pop(struct heap* heap) {
  long top = heap->items[0], last = heap->items[--heap->size];
  size_t at = 0;
  while (left_of(at) < heap->size) {
    size_t child = left_of(at);
    if (left_of(at) + 1 < heap->size && heap->items[left_of(at) + 1] < heap->items[child]) child++;
    if (!(heap->items[child] < last)) break;
    heap->items[at] = heap->items[child];
    at = child;
  }
  heap->items[at] = last;
  return top;
}

static bool has(const uint64_t* set, unsigned member) {
  return set[member / 64] >> member % 64 & 1;
}
static void add(uint64_t* set, unsigned member) { set[member / 64] |= (uint64_t)1 << member % 64; }

unsigned count_primes(unsigned limit) {
  uint64_t composite[16] = {0};
  unsigned count = 0;
  for (unsigned number = 2; number < limit; number++) {
    count += has(composite, number) ? 0 : 1;
    for (unsigned multiple = number * 2; multiple < limit; multiple += number)
      add(composite, multiple);
  }
  return count;
}

struct ring {
  uint8_t head, count;
  int16_t items[16];
};

int16_t exchange(struct ring* ring, int16_t item) {
  int16_t *slot = ring->items + (ring->head + ring->count) % 16u, old = *slot;
  *slot = item;
  if (ring->count + 1 == 17)
    ring->head++;
  else
    ring->count++;
  return (int16_t)(old + (slot - ring->items));
}

static bool is_leap(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

int weekday(int year, int day) {
  int before = year - 1, days = before * 365 + before / 4 - before / 100 + before / 400 + day;
  if (is_leap(year) && 59 < day) days++;
  return days - days / 7 * 7;
}

long divisor(long a, long b) {
  while (b != 0) {
    long rest = a - b * (a / b);
    a = b;
    b = rest;
  }
  return a < 0 ? -a : a;
}

int main(void) {
  static struct heap heap;
  static struct ring ring;
  for (long i = 0; i < 100; i++) push(&heap, (i * 7919 + 13) % 1009 - 500);
  while (!is_empty(&heap)) {
    long item = pop(&heap);
    printf("%ld %ld %d %d %u\n", item, divisor(item, 360), exchange(&ring, (int16_t)(item * 90)),
           weekday(2000 + (int)item, (int)heap.size * 3), count_primes((unsigned)(item + 500)));
  }
  return 0;
}
