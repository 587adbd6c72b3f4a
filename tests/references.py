"""What fastale is compared with: the real wrappers, and short references for the other presets."""

import collections

import cv2
import gymnasium
import numpy as np
import PIL
from gymnasium import wrappers
from PIL import Image

from fastale._episode import games

from support import bare_ale

cv2.setNumThreads(1)


def opencv_area(image, size):
    return cv2.resize(image, size[::-1], interpolation=cv2.INTER_AREA)


def opencv_linear(image, size):
    return cv2.resize(image, size[::-1], interpolation=cv2.INTER_LINEAR)


def pillow(image, size):
    return np.asarray(Image.fromarray(image).resize(size[::-1], Image.BILINEAR))


def pillow_12(image, size):
    """Always the horizontal pass first."""
    return pillow(pillow(image, (image.shape[0], size[1])), size)


def opencv_gray(image):
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def weighted_gray(*weights):
    return lambda image: (image * np.array(weights)).sum(axis=-1).astype(np.uint8)


def cell(gray, size, depth):
    small = opencv_area(gray, size)
    return small if depth >= 255 else (small / 255.0 * depth).astype(np.uint8)


RESIZERS = {"area": opencv_area, "linear": opencv_linear, "pillow12": pillow_12}
PILLOW = (
    "pillow" if int(PIL.__version__.partition(".")[0]) >= 13 else "pillow12"
)  # the installed one
RESIZERS.setdefault(PILLOW, pillow)
GRAYS = {
    "opencv": opencv_gray,
    "dreamer": weighted_gray(0.299, 0.587, 1 - (0.299 + 0.587)),
    "gymnasium": weighted_gray(0.2125, 0.7154, 0.0721),
}


def atari(game, **options):
    return gymnasium.make(f"ALE/{games.title(game)}-v5", frameskip=1, **options)


def gymnasium_stack(game, preprocessing=None, stack=4, padding="reset", **options):
    env = wrappers.AtariPreprocessing(atari(game, **options), **(preprocessing or {}))
    return wrappers.FrameStackObservation(env, stack, padding_type=padding)


def cleanrl_chain(game, gray="opencv", **options):
    """ppo_atari.py pins Gymnasium 0.29, whose gray wrapper called OpenCV. Later ones do not."""
    from stable_baselines3.common import atari_wrappers as sb3

    env = sb3.NoopResetEnv(atari(game, repeat_action_probability=0, **options), noop_max=30)
    env = sb3.EpisodicLifeEnv(sb3.MaxAndSkipEnv(env, skip=4))
    if "FIRE" in env.unwrapped.get_action_meanings():
        env = sb3.FireResetEnv(env)
    env = wrappers.ResizeObservation(sb3.ClipRewardEnv(env), (84, 84))
    if gray == "opencv":
        env = wrappers.TransformObservation(
            env, opencv_gray, gymnasium.spaces.Box(0, 255, (84, 84), np.uint8)
        )
    else:
        env = wrappers.GrayscaleObservation(env)
    return wrappers.FrameStackObservation(env, 4)


def sb3_stack(game, num_envs=1, seed=None, monitor_dir=None, **options):
    from stable_baselines3.common.env_util import make_atari_env
    from stable_baselines3.common.vec_env import VecFrameStack

    options |= {"frameskip": 1, "repeat_action_probability": 0}
    name, folder = f"ALE/{games.title(game)}-v5", monitor_dir and str(monitor_dir)
    return VecFrameStack(
        make_atari_env(name, num_envs, seed, monitor_dir=folder, env_kwargs=options), 4
    )


class Reference(gymnasium.Env):
    """ALE under its own stickiness, seeded like Gymnasium's env, so both play the same actions.

    Subclasses spell out one protocol each, and share nothing with fastale.
    """

    stickiness, all_actions, skip, noops, limit, bound = 0.0, False, 4, (0, 0), None, np.inf

    def __init__(self, game, **overrides):
        vars(self).update(overrides)
        self.ale = bare_ale(game, self.stickiness)
        self.actions = (
            self.ale.getLegalActionSet() if self.all_actions else self.ale.getMinimalActionSet()
        )
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))

    def new_game(self, seed):
        if seed is not None:
            ours, ales = np.random.SeedSequence(seed).generate_state(2)
            self.rng = np.random.default_rng(int(ours))
            self.ale.setInt("random_seed", int(np.int32(ales)))
            self.ale.loadROM(self.ale.getString("rom_file"))
        self.ale.reset_game()
        for _ in range(self.rng.integers(self.noops[0], self.noops[1] + 1)):
            self.act_or_restart(0)

    def act_or_restart(self, code):
        self.ale.act(code)
        if self.ale.game_over():
            self.ale.reset_game()

    def timed_out(self):
        return self.limit is not None and self.ale.getEpisodeFrameNumber() >= self.limit

    def hold(self, action, look, looks, stop=lambda: False):
        """The reward, and `look()` at the last frames. Once a step stops, its screen stays."""
        reward, seen, stopped = 0.0, [], False
        for frame in range(self.skip):
            if not stopped:
                reward += self.ale.act(self.actions[action])
                stopped = stop() or self.ale.game_over() or self.timed_out()
            if frame >= self.skip - looks:
                seen.append(look())
        return min(max(reward, -self.bound), self.bound), seen

    def info(self):
        return {"lives": self.ale.lives(), "frame_number": self.ale.getFrameNumber()}


class Dreamer(Reference):
    stickiness, all_actions, length = 0.25, True, 108_000
    size, gray, pooling, mean, resize = (84, 84), True, 2, False, PILLOW
    lives, autostart = "unused", False

    def reset(self, *, seed=None, options=None):
        if seed is not None or not self.flagged:
            self.new_game(seed)
            if self.autostart and 1 in [action.value for action in self.actions]:
                self.act_or_restart(1)
                self.act_or_restart(2)
            self.limit = self.ale.getEpisodeFrameNumber() + self.length
            self.screens = [self.ale.getScreenRGB()] * self.pooling
        self.lives_before, self.flagged = self.ale.lives(), False
        return self.image(), self.info()

    def image(self):
        image = np.mean(self.screens, 0).astype(np.uint8) if self.mean else np.max(self.screens, 0)
        image = RESIZERS[self.resize](image, self.size)
        return GRAYS["dreamer"](image)[..., None] if self.gray else image

    def step(self, action):
        def lost_life():
            self.lost = self.lives != "unused" and 0 < self.ale.lives() < self.lives_before
            self.lives_before = self.ale.lives()
            return self.lost

        reward, seen = self.hold(action, self.ale.getScreenRGB, self.pooling, lost_life)
        self.screens = (self.screens + seen)[-self.pooling :]
        over, timed_out = self.ale.game_over(), self.timed_out()
        self.flagged = self.lost and self.lives == "discount" and not (over or timed_out)
        return self.image(), reward, over or self.lost, timed_out, self.info()


class Rainbow(Reference):
    noops, bound, between_lives = (0, 29), 1, False

    def frame(self):
        return opencv_linear(self.ale.getScreenGrayscale(), (84, 84)).astype(np.float32) / 255

    def reset(self, *, seed=None, options=None):
        if self.between_lives and seed is None:
            self.ale.act(0)
        else:
            self.new_game(seed)
            self.stack = collections.deque(np.zeros((4, 84, 84), np.float32), 4)
        self.stack.append(self.frame())
        self.lives, self.between_lives = self.ale.lives(), False
        return np.stack(self.stack), self.info()

    def step(self, action):
        reward, frames = self.hold(action, self.frame, 2)
        self.stack.append(np.maximum(*frames))
        lost, self.lives = 0 < self.ale.lives() < self.lives, self.ale.lives()
        self.between_lives = lost and not self.ale.game_over()
        return np.stack(self.stack), reward, lost or self.ale.game_over(), False, self.info()


class Stacked(Reference):
    """Gray, pool, resize, and a stack of four."""

    pooling, resize, size, axis, cell = 1, "area", (84, 84), 0, None

    def observe(self, screens, copies):
        self.stack.extend([RESIZERS[self.resize](np.max(screens, 0), self.size)] * copies)
        info = self.info() | (
            {"cell": cell(screens[-1], *self.cell).tobytes()} if self.cell else {}
        )
        return np.stack(self.stack, self.axis), info

    def reset(self, *, seed=None, options=None):
        self.new_game(seed)
        self.stack = collections.deque(maxlen=4)
        return self.observe([self.ale.getScreenGrayscale()], 4)

    def step(self, action):
        reward, screens = self.hold(action, self.ale.getScreenGrayscale, self.pooling)
        observation, info = self.observe(screens, 1)
        return observation, reward, self.ale.game_over(), self.timed_out(), info


class Machado(Stacked):
    stickiness, all_actions, skip, bound, pooling, axis = 0.25, True, 5, 1, 2, -1


class PiIw(Stacked):
    skip, resize, cell = 15, "linear", ((11, 8), 7)


class GoExplore(Stacked):
    limit, size, cell = 400_000, (105, 80), ((8, 11), 8)


class Dopamine(Reference):
    """Two buffers that a step fills as far as it gets, and pools into the first."""

    stickiness, lives_count, most_steps = 0.25, False, 27_000

    def frame(self):
        self.first = np.maximum(self.first, self.second)
        return opencv_area(self.first, (84, 84))[..., None]

    def clear(self):
        self.first, self.second = self.ale.getScreenGrayscale(), np.uint8(0)

    def play(self, action):
        reward, lives = 0.0, self.ale.lives()
        for frame in range(4):
            reward += self.ale.act(self.actions[action])
            if frame >= 2:
                setattr(self, ("first", "second")[frame - 2], self.ale.getScreenGrayscale())
            done = self.ale.game_over() or (self.lives_count and self.ale.lives() < lives)
            if done:
                break
            lives = self.ale.lives()
        return self.frame(), reward, done

    def reset(self, *, seed=None, options=None):
        self.new_game(seed)
        self.clear()
        self.steps = 0
        return self.frame(), self.info()

    def step(self, action):
        self.steps += 1
        return *self.play(action), self.steps >= self.most_steps, self.info()


class Atari100k(Dopamine):
    stickiness, lives_count = 0.0, True

    def stacked(self, frame):
        self.stack.append(frame[..., 0])
        return np.stack(self.stack)

    def reset(self, *, seed=None, options=None):
        if seed is None and not (self.ale.game_over() or self.steps >= self.most_steps):
            return np.stack(self.stack), self.info()
        frame = super().reset(seed=seed)[0]
        for _ in range(self.rng.integers(30)):
            frame, _, done = self.play(0)
            if done:
                frame = super().reset()[0]
        self.stack = collections.deque(np.zeros((4, 84, 84), np.uint8), 4)
        return self.stacked(frame), self.info()

    def step(self, action):
        frame, *rest = super().step(action)
        return self.stacked(frame), *rest


def ram_env(game, **options):
    return gymnasium.make(f"ALE/{games.title(game)}-v5", obs_type="ram", **options)


SHORT = {
    "dreamer": Dreamer,
    "rainbow": Rainbow,
    "machado": Machado,
    "pi_iw": PiIw,
    "go_explore": GoExplore,
    "dopamine": Dopamine,
    "atari100k": Atari100k,
}
