/* Compute mix: five integer kernels, one checksum each. No traps, no timer. */
#include "board.h"

#ifndef CRC_ROUNDS
#define CRC_ROUNDS 1600
#endif
#ifndef SORT_ROUNDS
#define SORT_ROUNDS 140
#endif
#ifndef MATMUL_ROUNDS
#define MATMUL_ROUNDS 300
#endif
#ifndef SIEVE_ROUNDS
#define SIEVE_ROUNDS 50
#endif
#ifndef RECURSION_ROUNDS
#define RECURSION_ROUNDS 20
#endif

#define KERNEL static __attribute__((noinline))

static u64 rng_state;

static u64 rng(void) {
    rng_state ^= rng_state << 13;
    rng_state ^= rng_state >> 7;
    rng_state ^= rng_state << 17;
    return rng_state;
}

static u64 fold(u64 sum, u64 v) { return (sum ^ v) * 0x100000001b3 + (sum >> 32); }

KERNEL u64 run_crc32(void) {
    static u32 table[256];
    static u8 data[65536];
    for (u32 i = 0; i < 256; i++) {
        u32 c = i;
        for (int bit = 0; bit < 8; bit++) c = (c >> 1) ^ (c & 1 ? 0xedb88320 : 0);
        table[i] = c;
    }
    for (u64 i = 0; i < sizeof data; i++) data[i] = (u8)rng();
    u32 crc = ~0u;
    for (int round = 0; round < CRC_ROUNDS; round++)
        for (u64 i = 0; i < sizeof data; i++) crc = table[(crc ^ data[i]) & 255] ^ (crc >> 8);
    return ~crc;
}

static void quicksort(u32* a, i64 lo, i64 hi) {
    while (lo < hi) {
        u32 pivot = a[lo + (hi - lo) / 2];
        i64 i = lo, j = hi;
        while (i <= j) {
            while (a[i] < pivot) i++;
            while (a[j] > pivot) j--;
            if (i <= j) {
                u32 t = a[i];
                a[i++] = a[j];
                a[j--] = t;
            }
        }
        quicksort(a, lo, j);
        lo = i;
    }
}

KERNEL u64 run_sort(void) {
    enum { N = 20000 };
    static u32 a[N];
    u64 sum = 0;
    for (int round = 0; round < SORT_ROUNDS; round++) {
        for (int i = 0; i < N; i++) a[i] = (u32)rng();
        quicksort(a, 0, N - 1);
        for (int i = 0; i < N; i++) {
            if (i && a[i - 1] > a[i]) finish(1);
            sum = fold(sum, a[i]);
        }
    }
    return sum;
}

KERNEL u64 run_matmul(void) {
    enum { N = 96 };
    static i64 a[N][N], b[N][N], c[N][N];
    u64 sum = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            a[i][j] = (i64)(rng() % 2001) - 1000;
            b[i][j] = (i64)(rng() % 2001) - 1000;
        }
    for (int round = 0; round < MATMUL_ROUNDS; round++) {
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) {
                i64 dot = 0;
                for (int k = 0; k < N; k++) dot += a[i][k] * b[k][j];
                c[i][j] = dot;
            }
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) {
                sum = fold(sum, (u64)c[i][j]);
                a[i][j] = c[i][j] % (1009 + round);
            }
    }
    return sum;
}

KERNEL u64 run_sieve(void) {
    enum { N = 1000000 };
    static u8 composite[N];
    u64 sum = 0;
    for (int round = 0; round < SIEVE_ROUNDS; round++) {
        for (u64 i = 0; i < N; i++) composite[i] = 0;
        for (u64 p = 2; p < N; p++) {
            if (composite[p]) continue;
            sum = fold(sum, p);
            for (u64 m = p * p; m < N; m += p) composite[m] = 1;
        }
    }
    return sum;
}

KERNEL u64 fib(u64 n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

KERNEL u64 run_recursion(void) {
    u64 sum = 0;
    for (int round = 0; round < RECURSION_ROUNDS; round++) sum = fold(sum, fib(26 + rng() % 3));
    return sum;
}

int main(void) {
    rng_state = 0x9e3779b97f4a7c15;
    print_hex("crc32", run_crc32());
    print_hex("sort", run_sort());
    print_hex("matmul", run_matmul());
    print_hex("sieve", run_sieve());
    print_hex("recursion", run_recursion());
    return 0;
}
