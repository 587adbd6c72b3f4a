"""PPO on fastale.VectorEnv, in one file in the manner of CleanRL. It needs PyTorch.

    python examples/ppo.py --game breakout --total-steps 10000000

The envs write their observations straight into the rollout's tensor.
"""

import argparse
import time
from collections import deque

import torch
from torch import nn
from torch.distributions import Categorical

import fastale

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--game", default="breakout")
parser.add_argument("--total-steps", type=int, default=10_000_000)
parser.add_argument("--num-envs", type=int, default=8)
parser.add_argument("--horizon", type=int, default=128, help="steps of each env between updates")
parser.add_argument("--seed", type=int, default=1)
args = parser.parse_args()

LEARNING_RATE, DISCOUNT, GAE_LAMBDA, CLIP = 2.5e-4, 0.99, 0.95, 0.1
EPOCHS, MINIBATCHES, ENTROPY_WEIGHT, VALUE_WEIGHT, MAX_GRADIENT = 4, 4, 0.01, 0.5, 0.5


def orthogonal(layer, gain=2**0.5):
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


class ActorCritic(nn.Module):
    def __init__(self, action_count):
        super().__init__()
        layers = []
        for shape in ((4, 32, 8, 4), (32, 64, 4, 2), (64, 64, 3, 1)):
            layers += [orthogonal(nn.Conv2d(*shape)), nn.ReLU()]
        dense = orthogonal(nn.Linear(64 * 7 * 7, 512))
        self.torso = nn.Sequential(*layers, nn.Flatten(), dense, nn.ReLU())
        self.policy = orthogonal(nn.Linear(512, action_count), 0.01)
        self.value = orthogonal(nn.Linear(512, 1), 1)

    def forward(self, frames):
        features = self.torso(frames.to(device) / 255)
        return Categorical(logits=self.policy(features)), self.value(features).squeeze(-1)


torch.manual_seed(args.seed)
device = "cuda" if torch.cuda.is_available() else "cpu"
envs = fastale.VectorEnv(args.game, args.num_envs, "cleanrl", autoreset_mode="SameStep")
model = ActorCritic(envs.single_action_space.n).to(device)
optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, eps=1e-5)

shape = (args.horizon, args.num_envs)
frames = torch.empty((args.horizon + 1, args.num_envs, 4, 84, 84), dtype=torch.uint8)
actions = torch.empty(shape, dtype=torch.long, device=device)
log_probs, rewards, goes_on, advantages = torch.empty((4, *shape), device=device)
values = torch.empty((args.horizon + 1, args.num_envs), device=device)
scores, began = deque(maxlen=50), time.perf_counter()
updates = args.total_steps // (args.horizon * args.num_envs)

envs.reset(seed=args.seed, out=frames[-1])
for update in range(updates):
    frames[0] = frames[-1]
    with torch.no_grad():
        for t in range(args.horizon):
            policy, values[t] = model(frames[t])
            actions[t] = policy.sample()
            log_probs[t] = policy.log_prob(actions[t])
            _, reward, terminated, truncated, info = envs.step(actions[t].cpu(), out=frames[t + 1])
            rewards[t] = torch.from_numpy(reward)
            goes_on[t] = torch.from_numpy(~(terminated | truncated))
            # A game can also end in the reset after a lost life.
            for each in (info.get("final_info", {}), info):
                if "episode" in each:
                    scores.extend(each["episode"]["r"][each["_episode"]])  # whole games, unclipped
        values[-1] = model(frames[-1])[1]

    surprises = rewards + DISCOUNT * goes_on * values[1:] - values[:-1]
    later = 0
    for t in reversed(range(args.horizon)):
        advantages[t] = later = surprises[t] + DISCOUNT * GAE_LAMBDA * goes_on[t] * later
    batch = [frames[:-1], actions, log_probs, advantages, advantages + values[:-1]]
    batch = [part.flatten(0, 1) for part in batch]

    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(batch[0])).chunk(MINIBATCHES):
            seen, taken, old_log_prob, advantage, target = (part[rows] for part in batch)
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            policy, value = model(seen)
            ratio = (policy.log_prob(taken) - old_log_prob).exp()
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            value_error = (value - target).square() / 2
            loss = (VALUE_WEIGHT * value_error - gain - ENTROPY_WEIGHT * policy.entropy()).mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT)
            optimizer.step()

    steps = (update + 1) * args.horizon * args.num_envs
    score = f"{sum(scores) / len(scores):.2f}" if scores else "none yet"
    rate = steps / (time.perf_counter() - began)
    print(f"{steps} steps, {rate:.0f} steps/s, mean score {score}", flush=True)
envs.close()
