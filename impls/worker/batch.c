#include "batch.h"

#include "channel.h"
#include "platform.h"
#include <string.h>

/* Dirty upper halves of the vector registers slow later SSE code, in whichever case is next. */
static void clear_upper_state(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper");
#endif
}

/* SplitMix64's output function (Steele, Lea and Flood, 2014). */
static uint64_t sample_seed(uint64_t batch_seed, uint64_t index) {
    uint64_t x = batch_seed + (index + 1) * 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

typedef struct {
    kb_meter meter;
    const kb_counter *counter;
    uint64_t began, overhead, slowdown, *costs;
    bool ran_backward;
} summing_meter;

static void begin(kb_meter *meter) {
    summing_meter *self = (summing_meter *)meter;
    self->began = self->counter->read();
}

static void end(kb_meter *meter, unsigned phase) {
    summing_meter *self = (summing_meter *)meter;
    uint64_t ended = self->counter->read();
    if (self->slowdown != 0 && ended > self->began)
        for (uint64_t until = ended + ((ended - self->began) * self->slowdown >> 16);
             ended < until;)
            ended = self->counter->read();
    self->ran_backward |= ended < self->began;
    self->costs[phase] += ended - self->began - self->overhead;
}

static void end_phase(kb_meter *meter, unsigned phase) {
    end(meter, phase);
    kb_keep_alive(false);
}

static void extrapolate(kb_meter *meter, unsigned phase, uint64_t timed, uint64_t whole) {
    uint64_t *cost = &((summing_meter *)meter)->costs[phase];
    *cost = *cost / timed * whole + *cost % timed * whole / timed;
}

static kb_error run_repeatedly(kb_case *timed, kb_meter *meter, unsigned repeats) {
    int status = 0;
    begin(meter);
    for (unsigned i = 0; i < repeats; i++)
        status |= timed->run(timed);
    end(meter, 0);
    if (status == 0)
        return NULL;
    return timed->failure ? timed->failure : "wrong answer: the operation refused a valid input";
}

/* Volatile, so that the compiler makes no cheaper copy of the loop for the empty call. */
static kb_error (*const volatile repeat)(kb_case *, kb_meter *, unsigned) = run_repeatedly;

static int do_nothing(kb_case *self) {
    (void)self;
    return 0;
}

/* What an exact counter shows for an empty call. */
static uint64_t empty_cost(const kb_counter *counter) {
    uint64_t cost = 0;
    summing_meter own = {.counter = counter, .costs = &cost};
    (void)repeat(&(kb_case){.run = do_nothing}, &own.meter, 1);
    return cost;
}

static kb_error sample(uint64_t *costs, uint64_t seed, unsigned repeats, uint64_t slowdown,
                       kb_case *timed, const kb_core_api *core, const kb_counter *counter) {
    summing_meter own = {{begin, end_phase, extrapolate}, counter, 0, 0, slowdown, costs, false};
    if (counter->exact && !timed->run_phases)
        own.overhead = empty_cost(counter);
    memset(costs, 0, kb_costs_per_sample(timed) * sizeof *costs);
    core->draw_seeded(seed);
    kb_error error = timed->prepare ? timed->prepare(timed, (uint32_t)seed) : NULL;
    for (unsigned i = 0; i < repeats && timed->run_phases && !error; i++)
        error = timed->run_phases(timed, &own.meter);
    if (!timed->run_phases && !error)
        error = repeat(timed, &own.meter, repeats);
    if (!error && timed->check && !timed->check(timed))
        error = timed->failure ? timed->failure : "wrong answer while it was being timed";
    return !error && own.ran_backward ? "the counter ran backward" : error;
}

static kb_error run_batch(uint64_t *costs, const kb_batch *batch, kb_case *timed,
                          const kb_core_api *core, const kb_counter *counter) {
    if (batch->samples > KB_MAX_BATCH)
        return "too many samples in one batch";
    clear_upper_state();
    kb_error error = NULL;
    for (unsigned i = 0; i < batch->warm_ups && !error; i++)
        error =
            sample(costs, sample_seed(batch->seed, KB_MAX_BATCH + i), 1, 0, timed, core, counter);
    for (unsigned i = 0; i < batch->samples && !error; i++)
        error = sample(costs + i * kb_costs_per_sample(timed), sample_seed(batch->seed, i),
                       batch->repeats, batch->slowdown, timed, core, counter);
    return error;
}

void kb_put_costs(const uint64_t *costs, size_t count) {
    kb_put("costs");
    for (size_t i = 0; i < count; i++) {
        kb_put(" ");
        kb_put_number(costs[i]);
    }
    kb_put("\n");
}

kb_error kb_serve_batch(const kb_fields *request, kb_case *timed, const kb_core_api *core,
                        const kb_counter *counter) {
    kb_batch wanted = {
        .seed = kb_field_number(request, "seed", 0),
        .warm_ups = (unsigned)kb_field_number(request, "warm", 0),
        .samples = (unsigned)kb_field_number(request, "samples", 1),
        .repeats = (unsigned)kb_field_number(request, "repeats", 1),
        .slowdown = kb_field_number(request, "slowdown", 0),
    };
    if (wanted.warm_ups == 0 || counter->exact)
        kb_flush(); /* A long or emulated call may end in a kill that no handler sees. */
    uint64_t costs[1 + KB_MAX_BATCH * KB_MAX_PHASES], start = kb_platform_nanoseconds();
    kb_error error = run_batch(costs + 1, &wanted, timed, core, counter);
    costs[0] = kb_platform_nanoseconds() - start;
    if (!error)
        kb_put_costs(costs, 1 + wanted.samples * kb_costs_per_sample(timed));
    return error;
}

uint64_t kb_counter_grain(const kb_counter *counter) {
    if (counter->exact)
        return 0;
    uint64_t grain = UINT64_MAX;
    for (int trial = 0; trial < 32; trial++) {
        uint64_t start = counter->read(), end = start;
        for (int spin = 0; spin < 100000 && end == start; spin++)
            end = counter->read();
        if (end > start && end - start < grain)
            grain = end - start;
    }
    return grain;
}
