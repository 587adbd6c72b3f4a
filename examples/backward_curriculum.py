"""The backward algorithm on Freeway, with a learner small enough to be a table.

The demo crosses the road twice. The learner never sees its actions: it starts near the demo's
end, where random play sometimes scores, and repeats whatever it did in episodes that succeeded.
As it improves, the curriculum moves the starting points back to the beginning of the game.

    python examples/backward_curriculum.py
"""

import numpy as np

import fastale

ENVS, STEPS_PER_UPDATE, MOST_UPDATES = 16, 40, 150
CHICKEN_HEIGHT = 14  # a RAM address

crossings = np.flatnonzero(fastale.Demo.record("freeway", [1] * 400).rewards)
demo = fastale.Demo.record("freeway", [1] * (crossings[1] + 1))

curriculum = fastale.BackwardCurriculum(demo, ENVS, window=16, move_threshold=0.25, nudge=4)
envs = fastale.VectorEnv(
    curriculum=curriculum, autoreset_mode="SameStep", allowed_lag=10, max_steps=len(demo) + 10
)
rng = np.random.default_rng(0)
preferences = np.zeros((8, envs.single_action_space.n))  # for each band of the road
tried = np.zeros((ENVS, *preferences.shape))  # in each env's current episode

envs.reset(seed=0)
for update in range(1, MOST_UPDATES + 1):
    for _ in range(STEPS_PER_UPDATE):
        heights = envs.ram()[:, CHICKEN_HEIGHT] // 32
        actions = np.argmax(preferences[heights] + rng.gumbel(size=(ENVS, 3)), axis=1)
        tried[np.arange(ENVS), heights, actions] += 1
        _, rewards, terminated, truncated, _ = envs.step(actions)
        for env in np.flatnonzero(rewards > 0):
            preferences += 0.1 * (tried[env] - tried[env].mean(axis=1, keepdims=True)).clip(-1, 1)
        tried[(rewards > 0) | terminated | truncated] = 0

    front = curriculum.update()
    print(f"update {update}: the front is at step {front} of {len(demo)}")
    if 0 in curriculum.starting_points:
        print("episodes now start at the beginning of the game")
        break
envs.close()
