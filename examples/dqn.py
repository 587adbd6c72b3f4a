"""DQN on fastale.VectorEnv, in one file. It needs PyTorch, and Pillow for the video.

    python examples/dqn.py --game breakout --total-steps 600000

Stop it with Ctrl-C or SIGTERM, and run it again: it goes on exactly as if it had never stopped.
The network is the small one of Mnih et al. (2013), with three-step returns and double Q-learning.
"""

import argparse
import copy
import os
import signal
from collections import deque
from pathlib import Path

import numpy as np
import torch
from torch import nn

import fastale

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--game", default="breakout")
parser.add_argument("--total-steps", type=int, default=600_000)
parser.add_argument("--random-steps", type=int, default=20_000, help="before learning starts")
parser.add_argument("--capacity", type=int, default=1_000_000, help="of the replay memory")
parser.add_argument("--episodes", type=int, default=30, help="games in the final evaluation")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--out", type=Path, default=Path("dqn-run"), help="for the state and results")
args = parser.parse_args()

ENVS, BATCH, HORIZON, DISCOUNT, LEARNING_RATE = 16, 64, 3, 0.99, 2.5e-4
TARGET_PERIOD, REPORT_PERIOD = 250, 2000  # in steps of all the envs
FINAL_EPSILON, EXPLORING_SHARE = 0.01, 0.15


class Replay:
    """Row t has an observation, and the action, reward and ending that followed it."""

    def __init__(self, rows, space):
        self.observations = fastale.ObservationArray((rows, ENVS), space)
        self.actions = np.zeros((rows, ENVS), np.int64)
        self.rewards, self.ended = np.zeros((2, rows, ENVS), np.float32)
        self.rows, self.added = rows, 0

    def add(self, observations, actions, rewards, ended):
        row = self.added % self.rows
        self.observations[row], self.actions[row] = observations, actions
        self.rewards[row], self.ended[row] = rewards, ended
        self.added += 1

    def sample(self, rng):
        """Observations, actions, returns, the discounts of what follows, and later observations."""
        starts = rng.integers(max(self.added - self.rows, 0), self.added - HORIZON, BATCH)
        rows, envs = (
            (starts + np.arange(HORIZON + 1)[:, None]) % self.rows,
            rng.integers(ENVS, size=BATCH),
        )
        returns, discounts = np.zeros(BATCH, np.float32), np.ones(BATCH, np.float32)
        for row in rows[:-1]:
            returns += discounts * self.rewards[row, envs]
            discounts *= DISCOUNT * (1 - self.ended[row, envs])
        now, later = self.observations[rows[[0, -1]], envs]
        batch = now, self.actions[rows[0], envs], returns, discounts, later
        return [torch.as_tensor(each, device=device) for each in batch]


def values(network, observations):
    frames = torch.as_tensor(observations, device=device)
    return network(frames.contiguous(memory_format=torch.channels_last) / 255)


@torch.no_grad()
def act(observations, epsilon):
    best = values(online, observations).argmax(1).cpu().numpy()
    count = len(best)
    return np.where(rng.random(count) < epsilon, rng.integers(action_count, size=count), best)


def learn():
    now, actions, returns, discounts, later = replay.sample(rng)
    with torch.no_grad():
        best = values(online, later).argmax(1, keepdim=True)
        goal = returns + discounts * values(target, later).gather(1, best)[:, 0]
    loss = nn.functional.huber_loss(values(online, now).gather(1, actions[:, None])[:, 0], goal)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def note_scores(info):
    """For a step's info, or a rollout's. A game can also end in the reset after a lost life."""
    for each in (info.get("final_info", {}), info):
        if "episode" in each:
            scores.extend(each["episode"]["r"][each["_episode"]])


torch.manual_seed(args.seed)
device = "cuda" if torch.cuda.is_available() else "cpu"
envs = fastale.VectorEnv(args.game, ENVS, "cleanrl", autoreset_mode="SameStep")
action_count = int(envs.single_action_space.n)
online = nn.Sequential(
    *(nn.Conv2d(4, 16, 8, 4), nn.ReLU(), nn.Conv2d(16, 32, 4, 2), nn.ReLU(), nn.Flatten()),
    *(nn.Linear(32 * 9 * 9, 256), nn.ReLU(), nn.Linear(256, action_count)),
).to(device)
target = copy.deepcopy(online)
optimizer = torch.optim.Adam(online.parameters(), LEARNING_RATE, eps=1.5e-4, fused=True)
with_state = {"envs": envs, "online": online, "target": target, "optimizer": optimizer}

args.out.mkdir(parents=True, exist_ok=True)
state_file, stops = args.out / "state.pt", []
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda *_: stops.append(True))

replay = Replay(args.capacity // ENVS, envs.single_observation_space)
settings = {name: getattr(args, name) for name in ("game", "capacity", "seed")}
if state_file.exists():
    saved = torch.load(state_file, weights_only=False)  # the replay memory is a pickle
    if saved["settings"] != settings:
        raise SystemExit(f"{state_file} is of a run with {saved['settings']}; choose another --out")
    loaded = {name: each.load_state_dict(saved[name]) for name, each in with_state.items()}
    observations, rng, scores = loaded["envs"], saved["rng"], saved["scores"]
    vars(replay).update(saved["replay"])
else:
    rng, scores = np.random.default_rng(args.seed), deque(maxlen=50)
    observations, _ = envs.reset(seed=args.seed)
    # Random play needs no network, so it is one call.
    plan = rng.integers(action_count, size=(max(args.random_steps // ENVS, HORIZON), ENVS))
    run = envs.rollout(plan, info=True)
    for t, actions in enumerate(plan):
        replay.add(observations, actions, run.rewards[t], run.info["first"][t])
        observations = run.observations[t].copy()
    note_scores(run.info)
    print(f"random play: mean score {np.mean(scores or np.nan):.2f}", flush=True)
    del run

while (steps := replay.added * ENVS) < args.total_steps and not stops:
    actions = act(observations, max(1 - steps / args.total_steps / EXPLORING_SHARE, FINAL_EPSILON))
    following, rewards, terminated, truncated, info = envs.step(actions)
    replay.add(observations, actions, rewards, terminated | truncated)
    observations = following
    note_scores(info)
    learn()
    if replay.added % TARGET_PERIOD == 0:
        target.load_state_dict(online.state_dict())
    if replay.added % REPORT_PERIOD == 0:
        memory = f"{replay.observations.nbytes / 1e6:.0f} MB of observations"
        print(
            f"{steps + ENVS} steps, mean score {np.mean(scores or np.nan):.2f}, {memory}",
            flush=True,
        )

state = {name: each.state_dict() for name, each in with_state.items()}
state |= {"replay": vars(replay), "rng": rng, "scores": scores, "settings": settings}
torch.save(state, args.out / "state.partial", pickle_protocol=5)
os.replace(args.out / "state.partial", state_file)
envs.close()
if stops:
    raise SystemExit(f"stopped at step {steps}; run the same command to go on")

signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, signal.SIG_DFL)
result = fastale.evaluate(
    lambda observations, _: act(observations, FINAL_EPSILON),
    *(args.game, args.episodes, "cleanrl"),
    video_dir=args.out,
)
print(result)
result.save(args.out / "scores.json")
