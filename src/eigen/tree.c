/* A support stays below the level exactly if M = level G - H is positive definite on it. A node
 * holds the Schur complement of its chosen variables in M, on the open ones, and needs every block
 * of it that the limits allow to be definite. Two tests show that for many blocks at once:
 *
 *   - Interlacing: the blocks within a definite block are definite.
 *   - Gershgorin's theorem, with each row's largest entries: a block that is not definite has a row
 *     that is not dominated by its diagonal.
 *
 * The node branches on just enough variables for the rest to pass one of them. */
#include "eigen/tree.h"

#include "core/ranking.h"

/* Deeper trees would overflow a small stack, and larger ones could not be finished anyway. */
enum { LARGEST_INTERLACED = 160, MOST_DEPTH = 256, MOST_BYTES = 512 << 20 };

typedef struct {
    int64_t depth, count, step; /* count is of the open variables */
    pc_limits room;
    double bytes; /* held by it and its ancestors */
    int64_t *variables;
    double *S;
    double *scales;   /* that give S a unit diagonal; 0 once a variable is closed */
    pc_ranked *order; /* the likeliest members of a better support first */
} node;

static bool is_over(const pc_tree *tree)
{
    return tree->outcome != TREE_NONE_ABOVE;
}

static bool spend(pc_tree *tree, double cost)
{
    *tree->whole->work += cost;
    if (*tree->whole->work > tree->work_limit)
        tree->outcome = TREE_OUT_OF_WORK;
    return pc_alive(tree->whole->ctx);
}

/* Solves the first `count` chosen variables. Under the sign constraint the best support is one
 * whose top eigenvector has a single sign, so others can be passed over. */
static bool visit(pc_tree *tree, int64_t count)
{
    pc_small *leaf = &tree->leaf;
    if (!pc_small_select(leaf, tree->whole, tree->found.at, count))
        return false;
    for (int64_t k = 0; k < count; k++)
        leaf->x[k] = tree->whole->x[tree->found.at[k]];
    if (pc_dot(count, leaf->x, leaf->x) == 0)
        leaf->x[0] = 1;
    if (!(tree->by_ascent ? pc_small_ascend(leaf, tree->positive) : pc_small_bisect(leaf, true)))
        return false;
    double low = 0;
    double high = 0;
    for (int64_t k = 0; k < count; k++) {
        low = min_real(low, leaf->x[k]);
        high = max_real(high, leaf->x[k]);
    }
    if (leaf->value <= tree->level || (tree->positive && low < 0 && high > 0))
        return spend(tree, 200);
    for (int64_t k = 0; tree->positive && k < count; k++)
        leaf->x[k] = fabs(leaf->x[k]);
    tree->found = (pc_point){count, tree->found.at, leaf->x, leaf->value};
    tree->outcome = TREE_FOUND;
    return true;
}

static pc_limits room_after(pc_limits room, int64_t variable)
{
    room.total--;
    room.most[pc_view(&room, variable)]--;
    return room;
}

static bool fits(const pc_limits *room, int64_t variable)
{
    return room->total > 0 && room->most[pc_view(room, variable)] > 0;
}

/* The first `depth` chosen variables are not definite. If they hold no better vector either,
 * because of rounding or of signs, no test applies to their supersets, and each is visited. */
static bool enumerate(pc_tree *tree, const node *at, int64_t from, int64_t depth, pc_limits room)
{
    if (!visit(tree, depth))
        return false;
    if (depth == MOST_DEPTH && !is_over(tree))
        tree->outcome = TREE_OUT_OF_WORK;
    for (int64_t k = from; k < at->count && !is_over(tree); k++) {
        if (at->scales[k] == 0 || !fits(&room, at->variables[k]))
            continue;
        tree->found.at[depth] = at->variables[k];
        if (!enumerate(tree, at, k + 1, depth + 1, room_after(room, at->variables[k])))
            return false;
    }
    return true;
}

/* Returns false with no error if the tree has grown too large. */
static bool make_node(pc_tree *tree, node *at, int64_t count)
{
    at->step = pc_padded_count(count);
    int64_t doubles = (count + 4) * at->step;
    at->bytes += (double)doubles * sizeof(double);
    if (at->bytes > MOST_BYTES || at->depth == MOST_DEPTH) {
        tree->outcome = TREE_OUT_OF_WORK;
        return false;
    }
    at->S = pc_reserve(tree->whole->ctx, &tree->depths[at->depth], doubles, sizeof(double));
    if (!at->S)
        return false;
    at->scales = at->S + count * at->step;
    at->variables = (void *)(at->scales + at->step);
    at->order = (void *)(at->variables + at->step);
    return true;
}

/* Whether row a's diagonal exceeds the sum of any others that can share a support with it. */
static bool is_dominant(pc_tree *tree, const node *at, int64_t a)
{
    const double *row = at->S + a * at->step;
    int64_t others = at->room.total - 1;
    double limit = 1 / at->scales[a];
    double *kept = tree->scratch.data; /* the largest so far, falling */
    int64_t count = 0;
    double sum = 0;
    *tree->whole->work += 20 + 2 * (double)at->count;
    for (int64_t b = 0; b < at->count && sum < limit; b++) {
        double size = b == a ? 0 : fabs(row[b]) * at->scales[b];
        if (count == others && size <= kept[count - 1])
            continue;
        if (count == others)
            sum -= kept[--count];
        int64_t place = count++;
        for (; place > 0 && kept[place - 1] < size; place--)
            kept[place] = kept[place - 1];
        kept[place] = size;
        sum += size;
    }
    return sum < limit;
}

/* How many variables from the end of the order form a definite block. */
static int64_t definite_tail(pc_tree *tree, const node *at, int64_t open)
{
    if (open > LARGEST_INTERLACED)
        return 0;
    int64_t step = pc_padded_count(open);
    double *M = tree->scratch.data;
    for (int64_t a = 0; a < open; a++) {
        const double *row = at->S + at->order[open - 1 - a].index * at->step;
        for (int64_t b = 0; b < open; b++)
            M[a * step + b] = row[at->order[open - 1 - b].index];
        CLEAR(M + a * step + open, step - open);
    }
    int64_t tail = pc_kernel()->invert(open, step, M);
    *tree->whole->work +=
        (double)open * ((double)open + (double)tail * (1.5 + 0.04 * (double)open));
    return tail;
}

static bool explore(pc_tree *tree, node *at);

/* Closes open variable a, after searching the supports that have it. */
static bool branch(pc_tree *tree, node *at, int64_t a, pc_limits room)
{
    const double *pivot_row = at->S + a * at->step;
    tree->found.at[at->depth] = at->variables[a];
    at->scales[a] = 0;
    if (!(pivot_row[a] > 0))
        return enumerate(tree, at, 0, at->depth + 1, room);

    int64_t *kept = tree->scratch.data;
    node child = {.depth = at->depth + 1, .room = room, .bytes = at->bytes};
    for (int64_t b = 0; b < at->count; b++)
        if (at->scales[b] != 0 && fits(&room, at->variables[b]))
            kept[child.count++] = b;
    if (child.count == 0 || !make_node(tree, &child, child.count))
        return pc_alive(tree->whole->ctx);
    for (int64_t b = 0; b < child.count; b++) {
        const double *from = at->S + kept[b] * at->step;
        double *to = child.S + b * child.step;
        double factor = from[a] / pivot_row[a];
        child.variables[b] = at->variables[kept[b]];
        /* With room for one more, only the diagonal is read. */
        int64_t end = room.total == 1 ? b + 1 : child.count;
        for (int64_t c = room.total == 1 ? b : 0; c < end; c++)
            to[c] = from[kept[c]] - factor * pivot_row[kept[c]];
    }
    return explore(tree, &child);
}

/* Returns how many variables are open. */
static int64_t order_by_coupling(node *at)
{
    int64_t open = 0;
    for (int64_t a = 0; a < at->count; a++) {
        if (at->scales[a] == 0)
            continue;
        const double *row = at->S + a * at->step;
        double sum = 0;
        for (int64_t b = 0; b < at->count; b++)
            sum += (row[b] * at->scales[b]) * (row[b] * at->scales[b]);
        at->order[open++] = (pc_ranked){sum * at->scales[a] * at->scales[a], a};
    }
    pc_sort_ranked(at->order, open);
    return open;
}

static bool explore(pc_tree *tree, node *at)
{
    double count = (double)at->count;
    if (!spend(tree, 60 + count * (at->room.total == 1 ? 5 : 25 + 1.2 * count)))
        return false;
    for (int64_t a = 0; a < at->count; a++) {
        double diagonal = at->S[a * (at->step + 1)];
        at->scales[a] = diagonal > 0 ? 1 / sqrt(diagonal) : -1;
    }
    for (int64_t a = 0; a < at->count && !is_over(tree); a++)
        if (at->scales[a] < 0 && !branch(tree, at, a, room_after(at->room, at->variables[a])))
            return false;
    if (at->room.total == 1 || is_over(tree))
        return true;

    int64_t open = order_by_coupling(at);
    int64_t head = open - definite_tail(tree, at, open);
    int64_t suspects = 0;
    for (int64_t k = 0; k < open && suspects < head; k++)
        suspects += !is_dominant(tree, at, at->order[k].index);
    /* Closing a variable only makes the other rows more dominant. */
    bool by_dominance = suspects < head || head == open;
    for (int64_t k = 0; k < (by_dominance ? open : head) && suspects > 0 && !is_over(tree); k++) {
        int64_t a = at->order[k].index;
        if (!(by_dominance && is_dominant(tree, at, a)) &&
            !branch(tree, at, a, room_after(at->room, at->variables[a])))
            return false;
    }
    return true;
}

/* For x >= 0, x'Mx is no less without M's positive couplings. Where G has none of its own, what is
 * left is the more often definite. */
static void fill_root(const pc_tree *tree, node *root)
{
    const pc_small *whole = tree->whole;
    bool signed_only = tree->positive && tree->is_identity;
    for (int64_t a = 0; a < root->count; a++) {
        root->variables[a] = a;
        root->scales[a] = 1;
        for (int64_t b = 0; b < root->count; b++) {
            int64_t at = a * whole->step + b;
            double entry = tree->level * (whole->G ? whole->G[at] : a == b) - whole->H[at];
            root->S[a * root->step + b] = signed_only && a != b ? min_real(entry, 0) : entry;
        }
    }
}

bool pc_tree_search(pc_tree *tree, double level)
{
    const pc_small *whole = tree->whole;
    pauca_context *ctx = whole->ctx;
    if (!tree->depths && !NEW_ZEROS(ctx, tree->depths, MOST_DEPTH))
        return false;
    tree->level = level;
    tree->outcome = TREE_NONE_ABOVE;
    tree->leaf.ctx = ctx;
    tree->leaf.work = whole->work;
    tree->found.at = pc_reserve(ctx, &tree->chosen_memory, whole->size, sizeof *tree->found.at);
    int64_t side = pc_padded_count(min_int(whole->size, LARGEST_INTERLACED));
    node root = {.count = whole->size, .room = tree->limits};
    if (!tree->found.at ||
        !pc_reserve(ctx, &tree->scratch, side * side + whole->size, sizeof(double)) ||
        !make_node(tree, &root, root.count))
        return pc_alive(ctx);
    fill_root(tree, &root);
    return tree->last_is_fixed ? branch(tree, &root, root.count - 1, root.room)
                               : explore(tree, &root);
}

void pc_tree_free(pc_tree *tree)
{
    for (int64_t k = 0; tree->depths && k < MOST_DEPTH; k++)
        free(tree->depths[k].data);
    free(tree->depths);
    free(tree->scratch.data);
    free(tree->chosen_memory.data);
    pc_small_free(&tree->leaf);
}
