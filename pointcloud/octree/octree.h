/* Building the index that every neighbour search runs on. Kernels search it with within.h and nearest.h. */
#pragma once

#include "gpu/scratch.h"
#include "pointcloud/cloud.h"
#include "pointcloud/octree/tree.h"

/* Indexes the cloud's finite points. The tree is a copy of them, lives in `scratch` on the cloud's device,
 * and is the same on both devices. Waits for the device. */
bool octree_build(Scratch *scratch, const Cloud *cloud, Octree *tree, Error *error);

/* How many of packet.h's packets hold `queries`. */
uint32_t octree_packet_count(const Device *device, uint32_t queries);

enum {
    MAX_NEIGHBORHOOD = 10000, /* For tools that find the K nearest of every point. */
};

/* The indices of `count` places in an order that keeps close ones together, which makes their walks through
 * the tree alike. `shift` takes them to the tree's origin. */
uint32_t *octree_order_queries(Scratch *scratch, Octree tree, const Vec3 *places, uint32_t count, Vec3 shift);
