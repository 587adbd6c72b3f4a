"""Random calls on ale_py.ALEInterface, in the forms that the installed version takes."""

import pickle
import sys

import ale_py
import numpy as np
from ale_py import ALEInterface

from shown import see, show

VERSION = tuple(map(int, ale_py.__version__.split(".")[:2]))
OLD = VERSION < (0, 12)
FULL = [1.0] * (ale_py.__version__ in ("0.10.0", "0.10.1"))  # their default is undefined


def key(name):
    return name.encode() if OLD else name


def play(rom, calls, rng):
    ale = ALEInterface()
    ale.setLoggerMode(ale_py.LoggerMode.Error)
    ale.setInt(key("random_seed"), rng.integers(2**31))
    ale.setInt(key("max_num_frames_per_episode"), np.int32(calls // 3 + 400))
    ale.setFloat(key("repeat_action_probability"), np.float32(0.3))
    ale.setBool(key("truncate_on_loss_of_life"), np.False_ if OLD else False)
    ale.loadROM(key(rom))
    see(ale.getInt(key("random_seed")), ale.getString(key("rom_file")), ale.getScreenDims())
    actions, states = ale.getLegalActionSet(), [ale.cloneState()]
    see([action.name for action in ale.getMinimalActionSet()], ale.getAvailableModes())
    gray, spaced = np.zeros(ale.getScreenDims(), np.uint8), np.zeros((128, 2), np.uint8)
    for draw in rng.random(calls):
        action = actions[rng.integers(len(actions))]
        if draw < 0.02:
            states.append(pickle.loads(pickle.dumps(ale.cloneState(include_rng=bool(draw < 0.01)))))
            see(states[-1].__getstate__())
        elif draw < 0.04:
            ale.restoreState(states[-1 - rng.integers(min(len(states), 2))])
        elif draw < 0.06:
            ale.setRAM(np.int64(5), ale.getRAM()[5])
        elif draw < 0.065 or (ale.game_over() and draw < 0.3):
            ale.setDifficulty(np.int64(ale.getAvailableDifficulties()[-1]))
            ale.reset_game()
        elif draw < 0.2 and VERSION >= (0, 10):
            see(ale.act(action, rng.random()))
        else:
            see(ale.act([action, action.value, np.int64(action.value)][rng.integers(3)], *FULL))
        see(ale.getRAM(), ale.lives(), ale.game_over(with_truncation=False), ale.game_truncated())
        if draw > 0.9:
            ale.getScreenGrayscale(gray)
            see(gray, ale.getScreenRGB(), ale.getEpisodeFrameNumber(), ale.getFrameNumber())
    if OLD:
        ale.getRAM(spaced[:, 0])
        see(spaced)


for path in sys.argv[2:]:
    play(path, int(sys.argv[1]), np.random.default_rng(0))
    show(path)
