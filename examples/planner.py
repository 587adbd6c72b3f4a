"""IW(1) on the console's RAM: a planner that plays Atari without any learning.

Before it acts, it searches ahead breadth first. It keeps a node only if some byte of the node's RAM
has a value that this search has not seen there yet, so a few nodes reach far (Lipovetzky, Ramirez
and Geffner, 2015). Then it plays the start of the best path, and searches again.

    python examples/planner.py --game ms_pacman
"""

import argparse
import time
from typing import Any, NamedTuple

import numpy as np

import fastale

DISCOUNT, LOST_LIFE = 0.995, -50_000
FRAME_SKIP, PARENTS_AT_ONCE = 5, 8
ADDRESSES = 256 * np.arange(128)  # plus a byte's value, this numbers what can be seen


class Node(NamedTuple):
    checkpoint: Any
    actions: tuple[int, ...]
    value: float


def search(envs, root, budget, rng):
    """The actions of the best path from a checkpoint, and how many nodes it took to find."""
    unseen = np.ones(128 * 256, bool)
    unseen[ADDRESSES + root.ram] = False
    queue, nodes = [Node(root, (), 0.0)], 0
    best_rank, best_path = (-np.inf, 0), ()
    # The first of equal children is kept, so their order is random.
    actions = rng.permutation(envs.single_action_space.n).tolist()
    while queue and nodes < budget:
        parents, queue = queue[:PARENTS_AT_ONCE], queue[PARENTS_AT_ONCE:]
        children = envs.expand([parent.checkpoint for parent in parents], actions)
        nodes += children.rewards.size
        facts = ADDRESSES + children.observations
        promising = unseen[facts].any(axis=2) & ~(children.terminated | children.truncated)
        rewards, promising = children.rewards.tolist(), promising.tolist()
        for row, (parent, path, earned) in enumerate(parents):
            lives, weight = parent.lives, DISCOUNT ** len(path)
            for column, child in enumerate(children.checkpoints[row]):
                died = child.lives < lives
                value = earned + weight * (rewards[row][column] + LOST_LIFE * died)
                if (rank := (value, len(path))) > best_rank:
                    best_rank, best_path = rank, (*path, actions[column])
                if promising[row][column] and not died:
                    own = facts[row, column]
                    if np.count_nonzero(unseen[own]):  # another child may just have shown them
                        unseen[own] = False
                        queue.append(Node(child, (*path, actions[column]), value))
    return best_path, nodes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default="ms_pacman")
    parser.add_argument("--budget", type=int, default=1000, help="nodes for each search")
    parser.add_argument("--frames", type=int, default=18_000, help="where to stop the game")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    # Without sticky actions, a search sees what will really happen.
    config = fastale.PRESETS["ram"].replace(
        frame_skip=FRAME_SKIP,
        repeat_action_probability=0,
        max_num_frames_per_episode=options.frames,
    )
    env, rng = fastale.Env(options.game, config), np.random.default_rng(options.seed)
    env.reset(seed=options.seed)
    nodes, ended, began = 0, False, time.perf_counter()
    with fastale.VectorEnv(
        options.game, options.threads, config, num_threads=options.threads
    ) as envs:
        while not ended:
            path, searched = search(envs, env.clone_state(), options.budget, rng)
            played = env.rollout(path[: len(path) // 4 + 1], observations=False)
            nodes, ended = nodes + searched, played.terminated[-1] or played.truncated[-1]
    rate = nodes / (time.perf_counter() - began)
    print(f"score {env.clone_state().score:g}, {nodes:,} nodes, {rate:,.0f} nodes/s")


if __name__ == "__main__":
    main()
