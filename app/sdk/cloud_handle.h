/* Inside the library: a cloud that the caller holds. */
#pragma once

#include "app/sdk/context.h"

struct NoniusCloud {
    NoniusContext *context;
    Cloud cloud; /* On the context's device. */
    /* Of a cloud on the GPU, what the caller has asked for on the host. */
    void *host_columns[MAX_COLUMNS];
    void *host_triangles;
};

/* Moves a cloud to the context's device, and into a new handle. Takes it over, also on failure. */
bool cloud_hand_over(const Call *call, Cloud *cloud, NoniusCloud **handle);

/* Before the cloud changes. */
void cloud_forget_host_copies(NoniusCloud *handle);
