"""The rules of reset and step, on a scripted emulator."""

import pytest

from scripted import scripted_env, shown

NOOP, FIRE, UP, RIGHT, LEFT = range(5)


def make(**script):
    env = scripted_env(**script)
    return env, env.reset(seed=0)


def test_a_reset_is_unpooled_and_a_step_pools_its_last_frames():
    env, (observation, _) = make(noop_min=5, noop_max=5)
    assert shown(observation) == [[5]] * 4
    assert shown(env.step(2)[0]) == [[5], [5], [5], [8, 9]]
    assert env.script.codes == [NOOP] * 5 + [RIGHT] * 4


def test_zero_padding():
    assert shown(make(padding="zero")[1][0]) == [[], [], [], [0]]


@pytest.mark.parametrize(
    ("options", "second"),
    [
        ({"pool_size": 1}, [8]),
        ({"pool_size": 3}, [6, 7, 8]),
        ({"pool_size": 6}, [3, 4, 5, 6, 7, 8]),
        ({"frame_skip": 1}, [2]),
        ({"frame_skip": 1, "pool_size": 2}, [1, 2]),
        ({"frame_skip": 1, "final_frame": "gymnasium"}, [2]),
    ],
)
def test_which_frames_are_pooled(options, second):
    env, _ = make(**options)
    env.step(0)
    assert shown(env.step(0)[0])[-1] == second


@pytest.mark.parametrize(
    ("over_at", "last", "gymnasium"),
    [(5, [5], [3, 4]), (6, [6], [3, 4]), (7, [7], [3, 4]), (8, [7, 8], [3, 4, 7])],
)
def test_the_last_observation(over_at, last, gymnasium):
    for rule, expected in (("last", last), ("gymnasium", gymnasium)):
        env, _ = make(over_at={1: over_at}, final_frame=rule)
        env.step(0)
        observation, _, terminated, truncated, info = env.step(0)
        assert shown(observation)[-2:] == [[3, 4], expected]
        assert (terminated, truncated, info["game_over"]) == (True, False, True)


def test_the_no_op_range_includes_both_ends():
    env, _ = make(noop_min=2, noop_max=5)
    assert {env.reset()[1]["episode_frame_number"] for _ in range(60)} == {2, 3, 4, 5}
    assert env.reset(options={"noops": 40})[1]["episode_frame_number"] == 40
    assert env.reset(options={"noops": 0})[1]["episode_frame_number"] == 0
    assert 2 <= env.reset()[1]["episode_frame_number"] <= 5


def test_a_game_over_in_the_no_ops_goes_on_with_the_rest():
    env, (_, info) = make(noop_min=10, noop_max=10, over_at={1: 4})
    assert (env.script.games, info["episode_frame_number"]) == (2, 6)


def test_a_game_that_is_always_over_cannot_hang_a_reset():
    env, _ = make(noop_min=10, noop_max=10, fire_reset=True, over_at=dict.fromkeys(range(99), 0))
    assert env.step(0)[2]


@pytest.mark.parametrize(
    ("style", "codes", "frames"),
    [(False, [], [0]), ("steps", [FIRE] * 4 + [RIGHT] * 4, [7, 8]), ("frames", [FIRE, UP], [2])],
)
def test_fire(style, codes, frames):
    env, (observation, _) = make(fire_reset=style)
    assert (env.script.codes, shown(observation)) == (codes, [frames] * 4)


@pytest.mark.parametrize(
    ("clip", "rewards"), [(False, [7, -9]), (True, [1, -1]), (2.5, [2.5, -2.5])]
)
def test_rewards(clip, rewards):
    env, (_, info) = make(
        rewards={1: 100, 3: 3, 5: 4, 9: -9}, noop_min=2, noop_max=2, clip_reward=clip
    )
    assert (info["raw_reward"], info["score"]) == (0, 0)
    steps = [env.step(0), env.step(0)]
    assert [step[1] for step in steps] == rewards
    assert [(step[4]["raw_reward"], step[4]["score"]) for step in steps] == [(7, 7), (-9, -2)]
    assert env.reset()[1]["score"] == 0


@pytest.mark.parametrize(
    ("options", "frame", "terminated", "games", "stack"),
    [
        ({"life_loss": "ignore"}, 4, False, 2, [[0]] * 4),
        ({"life_loss": "restart"}, 2, True, 2, [[0]] * 4),
        ({"life_loss": "flag"}, 2, True, 1, [[0], [0], [0], [2]]),
        ({"life_loss": "continue"}, 4, True, 1, [[7, 8]] * 4),
        ({"life_loss": "continue", "resume": "frame"}, 4, True, 1, [[0], [0], [3, 4], [5]]),
    ],
)
def test_a_lost_life(options, frame, terminated, games, stack):
    env, _ = make(lives={0: 3, 2: 2}, **options)
    *_, ended, _, info = env.step(0)
    assert (ended, info["episode_frame_number"], info["game_over"]) == (terminated, frame, False)
    assert (shown(env.reset()[0]), env.script.games) == (stack, games)
    env.reset()
    assert env.script.games == games + 1, "a reset at any other time starts a new game"


@pytest.mark.parametrize("rule", ["flag", "continue"])
def test_a_seed_or_a_further_step_makes_the_next_reset_a_new_game(rule):
    env, _ = make(lives={0: 3, 2: 2}, life_loss=rule)
    assert env.step(0)[2] and not env.step(0)[2]
    assert env.reset()[1]["lives"] == 3
    assert env.step(0)[2]
    assert env.reset(seed=1)[1]["lives"] == 3


@pytest.mark.parametrize(
    ("rule", "count_last_life", "terminated"),
    [
        ("restart", True, True),
        ("restart", False, False),
        ("flag", False, False),
        ("continue", True, False),
    ],
)
def test_a_drop_to_zero_lives(rule, count_last_life, terminated):
    env, _ = make(lives={0: 1, 2: 0}, life_loss=rule, count_last_life=count_last_life)
    assert env.step(0)[2] == terminated


def test_a_bonus_life_can_be_lost():
    env, _ = make(lives={0: 3, 2: 4, 6: 3}, life_loss="continue")
    assert [env.step(0)[2], env.step(0)[2]] == [False, True]


def test_continuing_presses_fire_and_keeps_the_score():
    env, _ = make(lives={0: 3, 10: 2}, rewards={9: 5, 14: 2}, life_loss="continue", fire_reset=True)
    assert env.step(3)[2]
    _, info = env.reset()
    assert env.script.codes[8:] == [LEFT] * 4 + [NOOP] * 4 + [FIRE] * 4 + [RIGHT] * 4
    assert (info["score"], env.step(0)[1]) == (7, 0)


def test_a_game_over_while_continuing_starts_a_new_game():
    env, _ = make(lives={0: 2, 2: 1}, rewards={1: 5}, over_at={1: 6}, life_loss="continue")
    env.step(0)
    observation, info = env.reset()
    assert (env.script.games, shown(observation)) == (2, [[0]] * 4)
    assert (info["game_over"], info["score"]) == (True, 5)  # of the game that ended
    info = env.step(0)[4]
    assert (info["game_over"], info["score"]) == (False, info["raw_reward"])


def test_a_game_over_while_pressing_fire_shows_what_sb3_would():
    env, (observation, _) = make(over_at={1: 5}, fire_reset=True)
    assert (env.script.games, shown(observation)) == (2, [[3, 4]] * 4)


def test_a_life_lost_while_pressing_fire():
    env, (observation, _) = make(lives={0: 3, 6: 2}, life_loss="continue", fire_reset=True)
    assert env.script.codes == [FIRE] * 4 + [RIGHT] * 4 + [NOOP] * 4
    assert shown(observation) == [[7, 8]] * 4
    assert not env.step(0)[2]


@pytest.mark.parametrize("limit", [{"max_steps": 3}, {"max_num_frames_per_episode": 14}])
def test_limits_survive_lost_lives(limit):
    env, _ = make(lives={0: 3, 2: 2}, life_loss="continue", **limit)
    assert env.step(0)[2:4] == (True, False)
    env.reset()
    assert env.step(0)[2:4] == (False, False)
    *_, terminated, truncated, info = env.step(0)
    assert (terminated, truncated, info["game_over"]) == (False, True, True)
    assert env.step(0)[4]["episode_frame_number"] == info["episode_frame_number"]
    assert env.reset()[1]["lives"] == 3


@pytest.mark.parametrize(("counted", "last_frame"), [(True, 10), (False, 17)])
def test_whether_the_reset_counts_towards_the_frame_limit(counted, last_frame):
    env, _ = make(noop_min=7, noop_max=7, max_num_frames_per_episode=10, count_reset_frames=counted)
    assert env.rollout([0] * 9).truncated[-1]
    assert env.script.frame == last_frame
