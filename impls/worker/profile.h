/* Runs a batch under an emulator that traces the timed regions, and nothing between them. */
#ifndef KEMBENCH_WORKER_PROFILE_H
#define KEMBENCH_WORKER_PROFILE_H

#include <kembench/fields.h>

/* seed=N warm=N samples=N, which give the same inputs as in `batch`.
 *
 * A case with phases has many timed regions in one call, and names the phase of each only at its
 * end. So the answer says how many each phase has, as `regions.PHASE`, and a later command can
 * trace one phase with phase=N skip=REGIONS take=REGIONS. With take=0 no emulator is needed. */
kb_error kb_serve_profile(const kb_fields *request, kb_case *timed, const kb_core_api *core);

#endif
