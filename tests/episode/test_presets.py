import pytest

import fastale

import references
from references import GRAYS, PILLOW
from support import PLAIN, assert_agree, assert_same, play, random_actions, slow_after, started

# Lives and several whole games; negative rewards; a tall screen; PAL with odd colours.
GAMES = [("breakout", 700), ("pong", 150), ("journey_escape", 150), ("air_raid", 300)]


def preset_env(game, preset, **options):
    if preset == "dreamer":
        options.setdefault("interpolation", PILLOW)
    return fastale.Env(game, preset, **options)


@pytest.mark.parametrize(("game", "steps"), slow_after(2, GAMES))
@pytest.mark.parametrize("preset", references.SHORT)
def test_against_the_short_references(preset, game, steps, backend):
    steps = steps * 4 // fastale.PRESETS[preset].frame_skip // (4 if backend == "portable" else 1)
    assert_agree(preset_env(game, preset), references.SHORT[preset](game), steps)


@pytest.mark.parametrize(
    ("options", "upstream"),
    slow_after(
        5,
        [
            ({"noop_max": 30}, {"noops": (0, 30)}),
            ({"fire_reset": "frames"}, {"autostart": True}),
            ({"interpolation": "area"}, {"resize": "area"}),
            ({"pool": "mean"}, {"mean": True}),
            ({"pool": "mean", "pool_size": 3}, {"mean": True, "pooling": 3}),
            ({"pool_size": 7}, {"pooling": 7}),
            ({"frame_skip": 1, "pool_size": 2}, {"skip": 1}),
            ({"grayscale": False, "size": (64, 64)}, {"gray": False, "size": (64, 64)}),
            ({"clip_reward": True}, {"bound": 1}),
            ({"life_loss": "flag"}, {"lives": "discount"}),
            ({"life_loss": "restart"}, {"lives": "reset"}),
            ({"full_action_space": False}, {"all_actions": False}),
            ({"repeat_action_probability": 0}, {"stickiness": 0.0}),
            ({"max_num_frames_per_episode": 22, "noop_max": 30}, {"length": 22, "noops": (0, 30)}),
        ],
    ),
)
def test_dreamers_options(options, upstream):
    ours, theirs = (
        preset_env("space_invaders", "dreamer", **options),
        references.Dreamer("space_invaders", **upstream),
    )
    assert_agree(ours, theirs, 330)


def assert_steps_agree(ours, theirs, steps):
    """Everything but the last observation of a step that the game's end cut short."""
    assert_same(ours.reset(seed=3)[0], theirs.reset(seed=3)[0])
    for action in random_actions(ours, steps):
        (*a, info), (*b, their_info) = ours.step(action), theirs.step(action)
        assert_same(a[info["game_over"] :], b[info["game_over"] :])
        assert their_info.items() <= info.items()
        if a[2] or a[3]:
            assert_same(ours.reset()[0], theirs.reset()[0])


SB3_GAMES = [*GAMES, ("ms_pacman", 600), ("qbert", 500), ("space_invaders", 500)]


@pytest.mark.parametrize(("game", "steps"), slow_after(2, SB3_GAMES))
def test_cleanrl_against_the_real_wrappers(game, steps):
    pytest.importorskip("stable_baselines3")
    assert_steps_agree(fastale.Env(game, "cleanrl"), references.cleanrl_chain(game), steps)


def test_cleanrl_ported_to_gymnasium_1():
    pytest.importorskip("stable_baselines3")
    ours = fastale.Env("seaquest", "cleanrl", gray_method="gymnasium")
    assert_steps_agree(ours, references.cleanrl_chain("seaquest", gray="gymnasium"), 200)


@pytest.mark.parametrize(("game", "steps"), slow_after(2, SB3_GAMES))
def test_sb3_against_the_real_wrappers(game, steps):
    pytest.importorskip("stable_baselines3")
    limit = {"max_num_frames_per_episode": 501 if steps < 200 else 108_000}
    ours, theirs = fastale.Env(game, "sb3", **limit), references.sb3_stack(game, **limit)
    assert ours.observation_space == theirs.observation_space
    theirs.seed(3)
    assert_same(ours.reset(seed=3)[0], theirs.reset()[0])
    for action in random_actions(ours, steps):
        observation, reward, terminated, truncated, info = ours.step(action)
        (expected,), (their_reward,), (done,), (their_info,) = theirs.step([action])
        assert (reward, terminated or truncated, info["lives"]) == (
            their_reward,
            done,
            their_info["lives"],
        )
        assert info["game_over"] == ("episode" in their_info)
        if info["game_over"]:
            assert info["score"] == their_info["episode"]["r"]
        elif done:
            assert_same(observation, their_info["terminal_observation"])
        assert_same(ours.reset()[0] if done else observation, expected)


def test_frame_limits():
    limits = {name: config.max_num_frames_per_episode for name, config in fastale.PRESETS.items()}
    assert limits == {
        **dict.fromkeys(["gymnasium", "sb3", "cleanrl", "dreamer", "ale", "ram"], 108_000),
        **dict.fromkeys(["rainbow", "machado", "pi_iw", "envpool", "dopamine", "atari100k"]),
        "go_explore": 400_000,
    }
    steps = {name: config.max_steps for name, config in fastale.PRESETS.items() if config.max_steps}
    assert steps == dict.fromkeys(["envpool", "dopamine", "atari100k"], 27_000)
    assert not fastale.PRESETS["ale"].count_reset_frames


def test_dreamers_first_frames_show_the_reset_screen():
    env = preset_env("pong", "dreamer", max_steps=30)
    for seed in (0, None):
        observation, _ = env.reset(seed=seed)
        assert_same(
            observation[..., 0],
            GRAYS["dreamer"](references.pillow(env.ale.getScreenRGB(), (84, 84))),
        )
        env.rollout([0] * 30)


def test_the_ending_frame_is_shown():
    env = started("breakout", final_frame="last", **PLAIN)
    run = env.rollout([1] * 200)
    assert env.ale.getEpisodeFrameNumber() == 485
    assert_same(
        run.observations[-1, -1], references.opencv_area(env.ale.getScreenGrayscale(), (84, 84))
    )


@pytest.mark.parametrize("final_frame", ["last", "gymnasium"])
def test_the_ending_frame_on_a_moving_screen(final_frame):
    env = started("breakout", final_frame=final_frame, max_num_frames_per_episode=41, **PLAIN)
    *_, before, ending = env.rollout([1] * 20).observations[:, -1]
    last = references.opencv_area(env.ale.getScreenGrayscale(), (84, 84))
    assert env.ale.getEpisodeFrameNumber() == 41 and (before != last).any()
    assert_same(ending, last if final_frame == "last" else before)


def test_a_game_that_ends_inside_a_reset_is_reported_once():
    env = started("breakout", preset="cleanrl")
    env.rollout([1] * 200, observations=False)
    lost_at, inside = env.ale.getEpisodeFrameNumber(), 0
    for limit in range(lost_at - 2, lost_at + 16):
        env = started("breakout", preset="cleanrl", max_num_frames_per_episode=limit)
        games_over, frames = 0, 0
        for result, _ in play(env, [1] * (limit // 4 + 3)):
            games_over += result[-1]["game_over"]
            inside += len(result) == 2 and result[-1]["game_over"]
            if result[-1]["episode_frame_number"] < frames:
                break
            frames = result[-1]["episode_frame_number"]
        assert games_over == 1, limit
    assert inside >= 11


def test_lost_lives_do_not_restart_the_game_but_a_real_reset_does():
    env, lives = started("breakout", life_loss="continue"), []
    for _ in range(5):
        env.rollout([1] * 1000, observations=False)
        lives.append(env.ale.lives())
        env.reset()
    assert lives == [4, 3, 2, 1, 0]
    env.rollout([1] * 1000, observations=False)
    env.reset()
    assert env.step(1)[4]["lives"] == 4
    assert env.reset()[1]["lives"] == 5


def test_fire_is_pressed_only_where_the_game_has_it():
    frames = {
        game: started(game, fire_reset=True, **PLAIN).ale.getEpisodeFrameNumber()
        for game in ("pong", "freeway")
    }
    assert frames == {"pong": 8, "freeway": 0}
