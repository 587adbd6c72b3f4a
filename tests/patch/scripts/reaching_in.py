"""Subclasses, mocks, wrapped methods and threads."""

import copy
import inspect
import queue
import sys
import threading
from unittest import mock

import numpy as np

from shown import see, show


def interface():
    import ale_py

    class Mine(ale_py.ALEInterface):
        def __init__(self):
            ale_py.ALEInterface.__init__(self)
            self._settings, self._player = {}, "one"

        def act(self, action):
            return ale_py.ALEInterface.act(self, action) + 1

    (ale := Mine()).setInt("random_seed", 1)
    ale.loadROM(sys.argv[2])
    see([ale.act(3) for _ in range(20)], ale.getRAM(), ale._settings)
    mock.create_autospec(ale_py.ALEInterface)().lives()


def vector_env():
    from ale_py import AtariVectorEnv

    class AlwaysLeft(AtariVectorEnv):
        def send(self, actions):
            super().send(np.full_like(actions, 3))

    for keywords in ({}, {"stack_num": 257}):
        envs = AlwaysLeft("breakout", 2, **keywords)
        see(envs.reset(seed=0), [envs.step(np.zeros(2, int)) for _ in range(9)])
        envs.ale.send(np.array([1, 2]), np.full(2, 0.5, np.float32))
        see(envs.ale.recv(), copy.copy(envs).num_envs, isinstance(envs, AtariVectorEnv))
    see(list(inspect.signature(AtariVectorEnv).parameters))


def pool():
    import envpool.atari

    envs, ids = envpool.make_dm("Breakout-v5", num_envs=3), np.array([2, 0], np.int32)
    envs.reset()
    for result in (envs.reset(ids[:0]), envs.step(ids[:0], ids[:0]), envs.step(np.ones(3), ids)):
        see(result.observation.obs, result.reward, result.step_type)
    send = envs.send
    envs.send = lambda actions, env_id=None: send(np.full_like(actions, 3), env_id)
    see([envs.step(np.zeros(3, int)).observation.obs for _ in range(9)])
    see(isinstance(envpool.make_dm("Pong-v5", stack_num=257), envpool.atari.AtariDMEnvPool))

    envs, ready = envpool.make_dm("Breakout-v5", num_envs=2, batch_size=1), queue.Queue()

    def act():
        for _ in range(20):
            envs.send(np.ones(1, int), ready.get())

    (actor := threading.Thread(target=act)).start()
    envs.async_reset()
    for _ in range(22):
        ready.put(envs.recv().observation.env_id)
    actor.join()


globals()[sys.argv[1]]()
show(sys.argv[1])
