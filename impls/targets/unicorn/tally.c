#include "tally.h"

#include <inttypes.h>

#define BUCKETS (1u << 16)

/* Two blocks may start at one address and differ in length. */
typedef struct block {
    struct block *next;
    uint64_t address, runs;
    uint32_t bytes;
} block;

struct kb_tally {
    bool on;
    FILE *file;
    unsigned (*length_at)(uint64_t address);
    block *buckets[BUCKETS];
};

static void *zeroed(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}

static _Noreturn void fail_to_write(void) {
    perror("the emulator cannot write its trace");
    exit(EXIT_FAILURE);
}

/* A block ends at its first branch, so one that starts runs whole. */
static void on_block(uc_engine *cpu, uint64_t address, uint32_t bytes, void *context) {
    (void)cpu;
    kb_tally *tally = context;
    if (!tally->on)
        return;
    block **place = &tally->buckets[address / 2 % BUCKETS];
    while (*place && ((*place)->address != address || (*place)->bytes != bytes))
        place = &(*place)->next;
    if (!*place) {
        *place = zeroed(sizeof **place);
        **place = (block){.address = address, .bytes = bytes};
    }
    (*place)->runs++;
}

/* One line for each instruction, as a block may run on from one function into the next. */
static uint64_t write_block(const kb_tally *tally, const block *written) {
    uint64_t instructions = 0, end = written->address + written->bytes;
    for (uint64_t address = written->address; address < end; address += tally->length_at(address)) {
        fprintf(tally->file, "0x%" PRIx64 " %" PRIu64 "\n", address, written->runs);
        instructions += written->runs;
    }
    return instructions;
}

static void write_and_empty(kb_tally *tally) {
    uint64_t instructions = 0;
    for (size_t i = 0; i < BUCKETS; i++) {
        while (tally->buckets[i]) {
            block *first = tally->buckets[i];
            instructions += write_block(tally, first);
            tally->buckets[i] = first->next;
            free(first);
        }
    }
    fprintf(tally->file, "totals: %" PRIu64 "\n", instructions);
    if (fflush(tally->file) != 0)
        fail_to_write();
}

kb_tally *kb_start_tally(uc_engine *cpu, const char *path,
                         unsigned (*length_at)(uint64_t address)) {
    kb_tally *tally = zeroed(sizeof *tally);
    tally->length_at = length_at;
    if (!(tally->file = fopen(path, "w")))
        fail_to_write();
    uc_hook unused;
    kb_require(uc_hook_add(cpu, &unused, UC_HOOK_BLOCK, on_block, tally, 1, 0));
    return tally;
}

void kb_mark_tally(kb_tally *tally, kb_trace_marker marker) {
    tally->on = marker == KB_TRACE_ON;
    if (marker == KB_TRACE_CLOSE)
        write_and_empty(tally);
}
