#include "batch.h"

#include "channel.h"
#include "platform.h"
#include "watch.h"
#include <kembench/upper_state.h>
#include <string.h>

#define MAX_RETAKES 3
/* No driver has more. */
#define MAX_INPUTS 16

typedef struct {
    kb_case *timed;
    const kb_core_api *core;
    const kb_counter *counter;
    uint64_t seed;
    unsigned warm_ups, samples, repeats;
    bool retakes, watches_regions;
    uint64_t slowdown, slow_inputs, slow_every, calls;
} batch;

/* SplitMix64's output function [@splitmix]. */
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
    bool ran_backward, watches;
    kb_watch watch;
} summing_meter;

static void begin(kb_meter *meter) {
    summing_meter *self = (summing_meter *)meter;
    if (self->watches)
        kb_begin_watch(&self->watch);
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
    uint64_t cost = ended - self->began - self->overhead;
    kb_watched time = self->watches ? kb_end_watch(&self->watch) : (kb_watched){0};
    if (time.lost)
        cost -= (uint64_t)((double)cost * (double)time.lost / (double)time.elapsed);
    self->costs[phase] += cost;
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

/* Each repeat starts from zero, as a case may scale all that a phase has so far. */
static kb_error repeat_phases(kb_case *timed, summing_meter *meter, unsigned repeats) {
    uint64_t *sums = meter->costs;
    kb_error error = NULL;
    for (unsigned i = 0; i < repeats && !error; i++) {
        uint64_t costs[KB_MAX_PHASES] = {0};
        meter->costs = costs;
        error = timed->run_phases(timed, &meter->meter);
        for (unsigned phase = 0; phase < timed->phases; phase++)
            sums[phase] += costs[phase];
    }
    meter->costs = sums;
    return error;
}

/* The planted slowdown of a whole sample, which is that of its slowed calls. */
static uint64_t slowdown_of(batch *self, uint32_t choice, unsigned repeats) {
    uint64_t slowed = 0;
    for (unsigned i = 0; i < repeats && self->slowdown; i++) {
        bool is_due = ++self->calls % self->slow_every == 0;
        slowed += is_due && self->slow_inputs >> (choice + i) % MAX_INPUTS & 1;
    }
    return self->slowdown * slowed / repeats;
}

/* Repeats take the inputs that follow the chosen one, so those are brought into the cache too. */
static kb_error prepare(const batch *self, uint64_t seed, unsigned repeats) {
    kb_case *timed = self->timed;
    kb_error error = NULL;
    if (timed->prepare && repeats > 1 && !timed->round_trips)
        for (unsigned i = 1; i <= repeats && i < MAX_INPUTS && !error; i++)
            error = timed->prepare(timed, (uint32_t)seed + i);
    self->core->draw_seeded(seed);
    return timed->prepare && !error ? timed->prepare(timed, (uint32_t)seed) : error;
}

static kb_error sample(uint64_t *costs, batch *self, uint64_t seed, unsigned repeats) {
    kb_case *timed = self->timed;
    summing_meter own = {
        .meter = {begin, end_phase, extrapolate},
        .counter = self->counter,
        .slowdown = slowdown_of(self, (uint32_t)seed, repeats),
        .costs = costs,
        .watches = self->watches_regions,
    };
    if (self->counter->exact && !timed->run_phases)
        own.overhead = empty_cost(self->counter);
    memset(costs, 0, kb_costs_per_sample(timed) * sizeof *costs);
    kb_error error = prepare(self, seed, repeats);
    if (!error)
        error = timed->run_phases ? repeat_phases(timed, &own, repeats)
                                  : repeat(timed, &own.meter, repeats);
    if (!error && timed->check && !timed->check(timed))
        error = timed->failure ? timed->failure : "wrong answer while it was being timed";
    return !error && own.ran_backward ? "the counter ran backward" : error;
}

static kb_error take(uint64_t *costs, batch *self) {
    kb_clear_upper_state();
    kb_error error = NULL;
    for (unsigned i = 0; i < self->warm_ups && !error; i++)
        error = sample(costs, self, sample_seed(self->seed, KB_MAX_BATCH + i), 1);
    for (unsigned i = 0; i < self->samples && !error; i++)
        error = sample(costs + i * kb_costs_per_sample(self->timed), self,
                       sample_seed(self->seed, i), self->repeats);
    return error;
}

/* Also gives the nanoseconds for which the worker ran in the take that it kept. */
static kb_error take_watched(uint64_t *costs, uint64_t *running, batch *self) {
    for (unsigned retakes = 0;; retakes++) {
        kb_watch watch;
        kb_begin_watch(&watch);
        kb_error error = take(costs, self);
        kb_watched time = kb_end_watch(&watch);
        *running = time.elapsed - time.lost;
        if (error || !time.lost || !self->retakes || retakes == MAX_RETAKES)
            return error;
    }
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
    batch wanted = {
        .timed = timed,
        .core = core,
        .counter = counter,
        .seed = kb_field_number(request, "seed", 0),
        .warm_ups = (unsigned)kb_field_number(request, "warm", 0),
        .samples = (unsigned)kb_field_number(request, "samples", 1),
        .repeats = (unsigned)kb_field_number(request, "repeats", 1),
        .retakes = kb_field_is(request, "watch", "batch"),
        .watches_regions = kb_field_is(request, "watch", "region"),
        .slowdown = kb_field_number(request, "slowdown", 0),
        .slow_inputs = kb_field_number(request, "slow_inputs", UINT64_MAX),
        .slow_every = kb_field_number(request, "slow_every", 1),
        .calls = kb_field_number(request, "calls", 0),
    };
    if (wanted.samples > KB_MAX_BATCH)
        return "too many samples in one batch";
    if (wanted.repeats == 0 || wanted.slow_every == 0)
        return "repeats and slow_every start at 1";
    if (wanted.warm_ups == 0 || counter->exact)
        kb_flush(); /* A long or emulated call may end in a kill that no handler sees. */
    bool watched = wanted.retakes || wanted.watches_regions;
    uint64_t answer[2 + KB_MAX_BATCH * KB_MAX_PHASES], *costs = answer + 2;
    uint64_t running = 0, start = kb_platform_nanoseconds();
    kb_error error = watched ? take_watched(costs, &running, &wanted) : take(costs, &wanted);
    answer[0] = kb_platform_nanoseconds() - start;
    answer[1] = watched ? answer[0] - running : 0;
    if (!error)
        kb_put_costs(answer, 2 + wanted.samples * kb_costs_per_sample(timed));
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
