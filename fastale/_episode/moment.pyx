"""An episode's moment in memory, and the way to and from its stored form."""

from fastale._episode.stored import StoredMoment
from fastale._observe.choosing import observer_for

cimport cython
from libc.math cimport isfinite
from libc.string cimport memcpy

from fastale._emulator.emulator cimport ACTION_CODES, as_stored, from_stored_pair, snapshot_of
from fastale._emulator.machine cimport FA_TWISTER_WORDS
from fastale._observe.observer cimport Observer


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
    def held(self):
        return self.sticky.action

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
        return snapshot_of(self.rom, self.emulator)

    def stamp(self, **progress):
        """Sets some fields of its progress. Only its maker may, before anyone else has it."""
        self.progress = dict(self.progress, **progress)

    def stored(self):
        cdef Observer observer = observer_for(self.rom, self.config)
        observer.load(self.observed, None)
        return StoredMoment(
            *as_stored(self.rom, self.emulator), stored_twister(self.sticky.generator),
            observer.to_stored(), self.held, held_strength=self.sticky.strength, lives=self.lives,
            **self.progress,
        )

    def __reduce__(self):
        return StoredMoment, tuple(self.stored())


cdef Moment blank_moment(rom, config):
    cdef Moment moment = Moment.__new__(Moment)
    moment.rom, moment.config = rom, config
    return moment


cdef bytes stored_twister(const fa_twister &twister):
    return (<const char *>&twister)[:sizeof(fa_twister)]  # every supported machine is little-endian


cdef int read_twister(stored, fa_twister *twister) except -1:
    if not (
        type(stored) is bytes
        and len(stored) == sizeof(fa_twister)
        and int.from_bytes(stored[-4:], "little") < FA_TWISTER_WORDS
    ):
        raise ValueError("the saved sticky-action generator is damaged")
    memcpy(twister, <const char *>stored, sizeof(fa_twister))
    return 0


cdef Moment from_stored(stored, Emulator emulator, config):
    cdef Moment moment = blank_moment(emulator.rom, config)
    cdef Observer observer = observer_for(moment.rom, config)
    try:
        moment.progress = stored._asdict()
        moment.sticky.action, moment.sticky.strength = stored.held, stored.held_strength
    except (OverflowError, TypeError) as error:
        raise ValueError(f"the saved counters are damaged: {error}") from None
    if not (
        0 <= moment.sticky.action < ACTION_CODES
        and isfinite(moment.sticky.strength)
        and min(moment.progress.steps, moment.progress.episode_steps) >= 0
    ):
        raise ValueError("the saved counters are out of range")
    read_twister(stored.twister, &moment.sticky.generator)
    from_stored_pair(moment.rom, emulator.settings, (stored.state, stored.screens), moment.emulator)
    observer.from_stored(stored.observed)
    observer.save(moment.observed)
    return moment
