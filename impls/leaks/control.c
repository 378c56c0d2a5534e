/* The positive control of `kembench leaks`: a driver with one leak of each kind. It runs in the
 * process of the variant under test, on the same core, and the check must find them all.
 *
 * It also sends cpu.NAME for each feature of the CPU as this process sees it. */
#include <kembench/piece.h>

#if defined(__x86_64__)
#include <cpuid.h>

enum { EAX, EBX, ECX, EDX };

static void send_features(const kb_host *host) {
    static const struct {
        const char *name;
        unsigned leaf, subleaf, word, bit;
    } features[] = {
        {"cpu.pclmulqdq", 1, 0, ECX, 1},      {"cpu.ssse3", 1, 0, ECX, 9},
        {"cpu.fma", 1, 0, ECX, 12},           {"cpu.sse4_1", 1, 0, ECX, 19},
        {"cpu.sse4_2", 1, 0, ECX, 20},        {"cpu.movbe", 1, 0, ECX, 22},
        {"cpu.popcnt", 1, 0, ECX, 23},        {"cpu.aes", 1, 0, ECX, 25},
        {"cpu.avx", 1, 0, ECX, 28},           {"cpu.f16c", 1, 0, ECX, 29},
        {"cpu.rdrand", 1, 0, ECX, 30},        {"cpu.bmi1", 7, 0, EBX, 3},
        {"cpu.avx2", 7, 0, EBX, 5},           {"cpu.bmi2", 7, 0, EBX, 8},
        {"cpu.avx512f", 7, 0, EBX, 16},       {"cpu.rdseed", 7, 0, EBX, 18},
        {"cpu.adx", 7, 0, EBX, 19},           {"cpu.sha_ni", 7, 0, EBX, 29},
        {"cpu.gfni", 7, 0, ECX, 8},           {"cpu.vaes", 7, 0, ECX, 9},
        {"cpu.vpclmulqdq", 7, 0, ECX, 10},    {"cpu.sha512", 7, 1, EAX, 0},
        {"cpu.avx_vnni", 7, 1, EAX, 4},       {"cpu.avx_ifma", 7, 1, EAX, 23},
        {"cpu.sse4a", 0x80000001, 0, ECX, 6}, {"cpu.xop", 0x80000001, 0, ECX, 11},
    };
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        unsigned words[4] = {0};
        __get_cpuid_count(features[i].leaf, features[i].subleaf, &words[EAX], &words[EBX],
                          &words[ECX], &words[EDX]);
        if (words[features[i].word] >> features[i].bit & 1)
            host->send_number(features[i].name, 1);
    }
}
#else
#include <stdio.h>
#include <sys/auxv.h>

/* Linux's bits for AArch64. The rarer ones go by their numbers, with AT_HWCAP2's from 64 on. */
static void send_features(const kb_host *host) {
    static const char *const names[128] = {
        [3] = "aes",     [4] = "pmull", [5] = "sha1",     [6] = "sha2",    [7] = "crc32",
        [8] = "atomics", [17] = "sha3", [20] = "asimddp", [21] = "sha512", [22] = "sve",
        [24] = "dit",    [65] = "sve2", [80] = "rng",
    };
    for (unsigned bit = 0; bit < 128; bit++) {
        char name[32];
        if (names[bit])
            snprintf(name, sizeof name, "cpu.%s", names[bit]);
        else
            snprintf(name, sizeof name, "cpu.hwcap%u", bit);
        if (getauxval(bit < 64 ? AT_HWCAP : AT_HWCAP2) >> bit % 64 & 1)
            host->send_number(name, 1);
    }
}
#endif

static int leak(kb_case *self) {
    static volatile uint8_t table[256];
    static volatile unsigned whole = 3329;
    static volatile double real = 3329;
    uint8_t secret[3];
    (void)self;
    kb_random(secret, sizeof secret);
    if (secret[0] & 1)
        __asm__ volatile("nop");
    table[0] = table[secret[1]];
    whole = whole / (secret[2] + 1u);
    real = real / (secret[2] + 1u);
    return 0;
}

static kb_error open_case(kb_driver *self, kb_case **opened, const char *operation) {
    static kb_case leaking = {.run = leak};
    (void)self, (void)operation;
    *opened = &leaking;
    return NULL;
}

static kb_error stack_control(kb_stack *stack) {
    static kb_driver driver = {.open_case = open_case};
    send_features(stack->host);
    stack->driver = &driver;
    return NULL;
}

KB_PIECE(stack_control);
