#include "features/gate.h"

#include "base/fixed.h"

void lct_gate_reset(lct_gate *gate, const lct_gate_settings *settings) {
    gate->floors[0] = gate->floors[1] = INT16_MAX;
    gate->loud_run = 0;
    gate->since_open = settings->before + settings->after + 1;
}

bool lct_gate_step(lct_gate *gate, const lct_gate_settings *settings, const int16_t loudness[2]) {
    int reach = settings->before + settings->after;
    bool loud = false;
    for (int i = 0; loudness && i < 2; i++) {
        gate->floors[i] = (int16_t)lct_min(loudness[i], gate->floors[i] + settings->rise);
        loud |= loudness[i] - gate->floors[i] > settings->margin;
    }
    if (loudness) gate->level = loudness[0];
    gate->loud_run = loud ? lct_min(gate->loud_run + 1, settings->run) : 0;
    gate->since_open = gate->loud_run == settings->run ? 0 : lct_min(gate->since_open + 1, reach + 1);
    return gate->since_open <= reach;
}
