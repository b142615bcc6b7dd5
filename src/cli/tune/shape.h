/* Cutting a job into communicators of a given shape. Pure arithmetic. */
#ifndef CS_CLI_TUNE_SHAPE_H
#define CS_CLI_TUNE_SHAPE_H

/* Deals the world into as many parts as fit, each of `ranks` ranks spread evenly over `nodes` nodes: a
 * program's rows or columns all communicate at once, too. Sets parts[rank] to the part's number, or to -1 for
 * a rank that is left over. Returns how many parts there are, or -1 without memory. Nodes are numbered from
 * 0, without gaps. */
int cs_shape_deal(const int *node_of, int world_size, int ranks, int nodes, int *parts);

#endif
