/* ICP on all overlapping pairs at once. The device sums each pair's equations from the points, and the host
 * solves for a motion of every body, so that no loop is left open. */
#include "pointcloud/align/assembly.h"
#include "pointcloud/align/fit.h"
#include "pointcloud/align/pair.h"
#include "pointcloud/union_find.h"

#include <stdlib.h>

enum {
    OVERLAP_SAMPLES = 256,
    MOST_NEIGHBORS = 16, /* That a view chooses; others may choose it too. */
    SAMPLES_PER_VIEW = 60000,
    LEAST_PAIR_SAMPLES = 2048,
    ROUGH_ITERATIONS = 40,
    FINE_ITERATIONS = 12,
};

static const double LEAST_OVERLAP = 0.1;
/* Relative to each unknown's own stiffness. It holds what nothing else does. */
static const double DAMPING = 1e-6;
/* No two pairs find quite the same direction for a slide, so together they would push views along it. This
 * much stiffness stops that, between views that no chain of firm pairs holds together. */
static const double SLIDE_FRICTION = 0.25 * LEAST_STIFFNESS;

typedef struct {
    int fixed, moving;
} Edge;

typedef struct {
    Edge *edges;
    Fit *fits;
    uint32_t count;
} Graph;

Pose pose_squared_up(Pose pose) {
    const Vec3d x = vec3d_normalized(pose.rotation.rows[0]);
    const Vec3d z = vec3d_normalized(vec3d_cross(x, pose.rotation.rows[1]));
    return (Pose){mat3d_from_rows(x, vec3d_cross(z, x), z), pose.translation};
}

Contact members_contact(const Member *fixed, const Member *moving, uint32_t most_samples) {
    const float sign = views_sign(fixed->view, moving->view) != 0.0f ? 1.0f : fixed->sign * moving->sign;
    return contact_of(fixed->view, moving->view, pose_multiply(pose_inverse(fixed->pose), moving->pose), sign,
                      most_samples);
}

/* overlaps[a * count + b] is the share of b that lies on a. */
static bool measure_overlaps(const Assembly *assembly, bool crosses_seams, float slack, float *overlaps,
                             Error *error) {
    const int count = assembly->count;
    Contact *contacts = malloc((size_t)count * sizeof *contacts);
    bool done = contacts || FAIL_MEMORY(error);
    for (int a = 0; done && a < count; a++) {
        const Member *fixed = &assembly->members[a];
        for (int b = 0; b < count; b++) {
            const bool relates = b != a && assembly->members[b].group == fixed->group &&
                                 (crosses_seams || assembly->members[b].piece == fixed->piece);
            contacts[b] = members_contact(fixed, &assembly->members[b], relates ? OVERLAP_SAMPLES : 0);
        }
        Tally tallies[MAX_ALIGNED_VIEWS];
        done = contacts_tally(assembly->device, contacts, (uint32_t)count, slack, tallies, error);
        for (int b = 0; done && b < count; b++) {
            overlaps[a * count + b] = (float)tally_overlap(&tallies[b]);
        }
    }
    free(contacts);
    return done;
}

static float shared_by(const float *overlaps, int count, int a, int b) {
    return MAX(overlaps[a * count + b], overlaps[b * count + a]);
}

/* Of more neighbours than it may have, a view takes some of every rank: the weak ones close the loops. */
static bool chooses(const float *overlaps, int count, int view, int other) {
    const float own = shared_by(overlaps, count, view, other);
    int rank = 0;
    int neighbors = 0;
    for (int i = 0; i < count; i++) {
        const float overlap = shared_by(overlaps, count, view, i);
        neighbors += overlap >= LEAST_OVERLAP;
        rank += overlap > own || (overlap == own && i < other);
    }
    return own >= LEAST_OVERLAP && rank * MOST_NEIGHBORS % neighbors < MOST_NEIGHBORS;
}

static void graph_free(Graph *graph) {
    free(graph->edges);
    free(graph->fits);
}

static bool graph_build(Graph *graph, const Assembly *assembly, bool crosses_seams, bool is_rough,
                        Error *error) {
    const int count = assembly->count;
    float *overlaps = malloc(sizeof(float) * (size_t)(count * count));
    *graph = (Graph){.edges = calloc((size_t)count * MOST_NEIGHBORS, sizeof(Edge)),
                     .fits = calloc((size_t)count * MOST_NEIGHBORS, sizeof(Fit))};
    const float slack = is_rough ? 30.0f : 2.0f;
    const bool done = ((overlaps && graph->edges && graph->fits) || FAIL_MEMORY(error)) &&
                      measure_overlaps(assembly, crosses_seams, slack, overlaps, error);
    for (int a = 0; done && a < count; a++) {
        for (int b = a + 1; b < count; b++) {
            if (chooses(overlaps, count, a, b) || chooses(overlaps, count, b, a)) {
                graph->edges[graph->count++] = (Edge){a, b};
            }
        }
    }
    free(overlaps);
    const uint32_t samples = is_rough ? 0 : SAMPLES_PER_VIEW * (uint32_t)count / MAX(graph->count, 1);
    for (uint32_t i = 0; done && i < graph->count; i++) {
        const Edge edge = graph->edges[i];
        const Contact contact =
            members_contact(&assembly->members[edge.fixed], &assembly->members[edge.moving],
                            MAX(samples, LEAST_PAIR_SAMPLES));
        const double radius = MIN(contact.fixed.radius, contact.moving.radius);
        graph->fits[i] =
            fit_of(contact, is_rough ? ROUGH_WIDTH * radius : slack * contact_tolerance(&contact));
        graph->fits[i].active = contact.samples;
    }
    return done;
}

/* The unknowns of a body are a motion in the frame of its first view's middle. */
typedef struct {
    Assembly *assembly;
    int places[MAX_ALIGNED_VIEWS]; /* By body: its first unknown, or -1 if it stays. */
    int size;
    double *matrix, *right;
    Equations *equations; /* By edge. */
} System;

static Pose group_from_middle(const Member *member) {
    return (Pose){member->pose.rotation, pose_apply(member->pose, view_pivot(member->view))};
}

/* The motion of `moving` that equals one of a body. */
static Mat6 body_adjoint(const Assembly *assembly, int body, const Member *moving) {
    const Member *first = &assembly->members[body];
    return motion_adjoint(pose_multiply(pose_inverse(group_from_middle(moving)), group_from_middle(first)),
                          moving->view->surface.radius, first->view->surface.radius);
}

static void add_edge(System *system, Edge edge, const Equations *equations) {
    const Member *members = system->assembly->members;
    const int bodies[2] = {members[edge.moving].body, members[edge.fixed].body};
    const Mat6 adjoints[2] = {body_adjoint(system->assembly, bodies[0], &members[edge.moving]),
                              body_adjoint(system->assembly, bodies[1], &members[edge.moving])};
    const double weight = equations->weight / equations->variance;
    for (int a = 0; a < 2 && bodies[0] != bodies[1]; a++) {
        const int row = system->places[bodies[a]];
        const Mat6 stiff = mat6_transposed_times(&equations->stiffness, &adjoints[a]);
        for (int b = 0; b < 2 && row >= 0; b++) {
            const int column = system->places[bodies[b]];
            const Mat6 block = mat6_transposed_times(&stiff, &adjoints[b]);
            for (int i = 0; i < 36 && column >= 0; i++) {
                system->matrix[(row + i / 6) * system->size + column + i % 6] +=
                    (a == b ? weight : -weight) * block.at[i / 6][i % 6];
            }
        }
        for (int i = 0; i < 36 && row >= 0; i++) {
            system->right[row + i / 6] +=
                (a ? weight : -weight) * adjoints[a].at[i % 6][i / 6] * equations->slope.at[i % 6];
        }
    }
}

/* By Cholesky's method, in place: the motions replace the right side. */
static void solve(System *system) {
    const int n = system->size;
    double *x = system->right;
    double largest = 0.0;
    for (int i = 0; i < n; i++) {
        largest = MAX(largest, system->matrix[i * n + i]);
    }
    for (int i = 0; i < n; i++) {
        double *row = &system->matrix[i * n];
        row[i] += DAMPING * largest + TINY;
        for (int j = 0; j <= i; j++) {
            const double *above = &system->matrix[j * n];
            for (int k = 0; k < j; k++) {
                row[j] -= row[k] * above[k];
            }
            row[j] = j < i ? row[j] / above[j] : sqrt(row[j]);
            x[i] = j < i ? x[i] - row[j] * x[j] : x[i] / row[j];
        }
    }
    for (int i = n - 1; i >= 0; i--) {
        x[i] /= system->matrix[i * n + i];
        for (int j = 0; j < i; j++) {
            x[j] -= system->matrix[i * n + j] * x[i];
        }
    }
}

/* Backwards, since a body's frame is that of its first view. */
static void move_bodies(const System *system) {
    Member *members = system->assembly->members;
    for (int view = system->assembly->count - 1; view >= 0; view--) {
        const Member *first = &members[members[view].body];
        const int place = system->places[members[view].body];
        if (place >= 0) {
            Vec6 motion;
            memcpy(motion.at, &system->right[place], sizeof motion.at);
            const Pose frame = group_from_middle(first);
            const Pose moved = pose_multiply(frame, pose_of_motion(motion, first->view->surface.radius));
            members[view].pose =
                pose_squared_up(pose_multiply(moved, pose_multiply(pose_inverse(frame), members[view].pose)));
        }
    }
}

static void add_friction(Equations *equations) {
    for (int k = 0; k < 6; k++) {
        const float *slide = equations->eigen.vectors[k];
        for (int i = 0; i < 36 && (equations->slides >> k & 1); i++) {
            equations->stiffness.at[i / 6][i % 6] += SLIDE_FRICTION * slide[i / 6] * slide[i % 6];
        }
    }
}

static void gather_equations(System *system, const Graph *graph) {
    memset(system->matrix, 0, sizeof(double) * (size_t)(system->size * system->size));
    memset(system->right, 0, sizeof(double) * (size_t)system->size);
    uint32_t chains[MAX_ALIGNED_VIEWS];
    for (int view = 0; view < system->assembly->count; view++) {
        chains[view] = (uint32_t)system->assembly->members[view].body;
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        const Edge edge = graph->edges[i];
        system->equations[i] = fit_equations(&graph->fits[i]);
        if (!system->equations[i].slides) {
            unite(chains, (uint32_t)edge.fixed, (uint32_t)edge.moving);
        }
    }
    for (uint32_t i = 0; i < graph->count; i++) {
        const Edge edge = graph->edges[i];
        if (find_root(chains, (uint32_t)edge.fixed) != find_root(chains, (uint32_t)edge.moving)) {
            add_friction(&system->equations[i]);
        }
        add_edge(system, edge, &system->equations[i]);
    }
}

/* True once all pairs have settled. */
static bool take_joint_step(System *system, Graph *graph) {
    gather_equations(system, graph);
    solve(system);
    move_bodies(system);
    bool has_settled = true;
    for (uint32_t i = 0; i < graph->count; i++) {
        const Member *members = system->assembly->members;
        Contact *contact = &graph->fits[i].contact;
        const Pose pose =
            members_contact(&members[graph->edges[i].fixed], &members[graph->edges[i].moving], 0).pose;
        const double step = contact_distance(contact, pose);
        contact_place(contact, pose);
        has_settled &= fit_advance(&graph->fits[i], system->equations[i].variance, step);
    }
    return has_settled;
}

static void number_unknowns(System *system) {
    const Assembly *assembly = system->assembly;
    bool is_held[MAX_ALIGNED_VIEWS] = {false};
    for (int view = 0; view < assembly->count; view++) {
        const Member *member = &assembly->members[view];
        const bool moves = member->body == view && is_held[member->piece];
        is_held[member->piece] = true;
        system->places[view] = moves ? system->size : -1;
        system->size += moves ? 6 : 0;
    }
}

bool assembly_refine(Assembly *assembly, bool is_rough, Error *error) {
    System system = {.assembly = assembly};
    number_unknowns(&system);
    if (system.size == 0) {
        return true;
    }
    Graph graph;
    bool done = graph_build(&graph, assembly, false, is_rough, error);
    double *numbers = malloc(sizeof(double) * (size_t)system.size * (system.size + 1));
    Equations *equations = calloc(graph.count + 1, sizeof *equations);
    done = done && ((numbers && equations) || FAIL_MEMORY(error));
    if (done && graph.count > 0) {
        system.matrix = numbers;
        system.right = numbers + system.size * system.size;
        system.equations = equations;
        FitBatch batch = fit_batch_open(assembly->device, graph.fits, graph.count);
        bool has_settled = false;
        for (int i = 0; done && !has_settled && i < (is_rough ? ROUGH_ITERATIONS : FINE_ITERATIONS); i++) {
            done = fit_batch_run(&batch, 1, STEP_NEVER, error);
            has_settled = done && take_joint_step(&system, &graph);
        }
        fit_batch_close(&batch);
    }
    free(numbers);
    free(equations);
    graph_free(&graph);
    return done;
}

static bool judge_pairs(const Assembly *assembly, Graph *graph, AlignedPair *pairs, Error *error) {
    Contact *contacts = malloc(graph->count * sizeof *contacts);
    Evidence *evidence = malloc(graph->count * sizeof *evidence);
    bool done = (contacts && evidence) || FAIL_MEMORY(error);
    for (uint32_t i = 0; done && i < graph->count; i++) {
        contacts[i] = graph->fits[i].contact;
        contacts[i].samples = MIN(contacts[i].samples, LEAST_PAIR_SAMPLES);
    }
    done = done && fits_run(assembly->device, graph->fits, graph->count, 1, STEP_NEVER, error) &&
           contacts_weigh(assembly->device, contacts, graph->count, 1.0f, evidence, error);
    for (uint32_t i = 0; done && i < graph->count; i++) {
        const Edge edge = graph->edges[i];
        const Member *fixed = &assembly->members[edge.fixed];
        const Member *moving = &assembly->members[edge.moving];
        const IcpResult fit = fit_result(&graph->fits[i], fixed->view, moving->view);
        pairs[i] = pair_of(&fit, &evidence[i]);
        pairs[i].fixed = edge.fixed;
        pairs[i].moving = edge.moving;
        pairs[i].is_ambiguous = moving->rival_of == edge.fixed || fixed->rival_of == edge.moving;
    }
    free(contacts);
    free(evidence);
    return done;
}

bool assembly_list_pairs(const Assembly *assembly, AlignedPair **pairs, int *count, Error *error) {
    Graph graph;
    bool done = graph_build(&graph, assembly, true, false, error);
    *pairs = calloc(graph.count + 1, sizeof **pairs);
    done = done && (*pairs || FAIL_MEMORY(error)) &&
           (graph.count == 0 || judge_pairs(assembly, &graph, *pairs, error));
    *count = done ? (int)graph.count : 0;
    graph_free(&graph);
    return done;
}
