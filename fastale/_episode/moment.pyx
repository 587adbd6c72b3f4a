"""An episode's moment in memory, and the way to and from its stored form."""

from fastale._episode.stored import StoredMoment
from fastale._observe.choosing import observer_for

cimport cython
from libc.math cimport isfinite

from fastale._ale.calls cimport ACTION_CODES
from fastale._ale.exact cimport as_stored, from_python, snapshot_of, to_python
from fastale._observe.observer cimport Observer
from fastale._storage.strings cimport copied


@cython.final
@cython.no_gc  # planners hold millions, and none can be part of a cycle
cdef class Moment:
    """Episode.save() makes one."""

    @property
    def steps(self):
        return self.progress.steps

    @property
    def score(self):
        return self.progress.score

    @property
    def ram(self):
        return <bytes>self.memory[:RAM_BYTES]

    @property
    def nbytes(self):
        cdef size_t i, size = Moment.__basicsize__ + self.emulator.nbytes()
        for i in range(self.observed.size()):
            size += self.observed[i].size()
        return size

    @property
    def snapshot(self):
        """The emulator's part."""
        return snapshot_of(self.rom.game, self.emulator)

    def stamp(self, **progress):
        """Sets some fields of its progress. Only its maker may, before anyone else has it."""
        self.progress = dict(self.progress, **progress)

    def stored(self):
        cdef EmulatorState emulator
        cdef Observer observer = observer_for(self.rom, self.config)
        as_stored(self.rom.game, self.emulator, emulator)
        observer.load(self.observed, None)
        return StoredMoment(
            *to_python(emulator), <bytes>self.twister.stored(), observer.to_stored(), self.held,
            held_strength=self.held_strength, lives=self.lives, **self.progress,
        )

    def __reduce__(self):
        return StoredMoment, tuple(self.stored())


cdef Moment blank_moment(rom, config):
    cdef Moment moment = Moment.__new__(Moment)
    moment.rom, moment.config = rom, config
    return moment


cdef int check_twister(stored) except -1:
    if type(stored) is not bytes or not Twister.can_read(copied(stored)):
        raise ValueError("the saved sticky-action generator is damaged")
    return 0


cdef int read_snapshot(pair, SeededGame game, EmulatorState &out) except -1:
    if not type(pair[0]) is type(pair[1]) is bytes:
        raise ValueError("the saved emulator is damaged")
    from_python(pair, out)
    return game.check(out)


cdef Moment from_stored(stored, SeededGame game, config):
    cdef Moment moment = blank_moment(game.emulator.rom, config)
    cdef Observer observer = observer_for(moment.rom, config)
    try:
        moment.progress = stored._asdict()
        moment.held, moment.held_strength = stored.held, stored.held_strength
    except (OverflowError, TypeError) as error:
        raise ValueError(f"the saved counters are damaged: {error}") from None
    if not (
        0 <= moment.held < ACTION_CODES
        and isfinite(moment.held_strength)
        and min(moment.progress.steps, moment.progress.episode_steps) >= 0
    ):
        raise ValueError("the saved counters are out of range")
    check_twister(stored.twister)
    moment.twister.read(copied(stored.twister))
    read_snapshot((stored.state, stored.screens), game, moment.emulator)
    observer.from_stored(stored.observed)
    observer.save(moment.observed)
    game.emulator.cheapen(moment.emulator)
    return moment
