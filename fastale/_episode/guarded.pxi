# One episode as Python sees it: checked arguments in, arrays and dicts out.

cdef extern from "Python.h":
    Py_ssize_t PyNumber_AsSsize_t(object, void *overflow_error) except? -1


cdef cnp.ndarray as_array(const uint8_t *pixels, tuple shape):
    cdef cnp.ndarray array = np.empty(shape, np.uint8)
    memcpy(array.data, pixels, cnp.PyArray_SIZE(array))
    return array


cdef cnp.ndarray room_for(Observer observer, Py_ssize_t count):
    return np.empty((count, *observer.shape), observer.dtype)


cdef inline void write_row(Observer observer, cnp.ndarray array, size_t row) noexcept nogil:
    observer.write(<uint8_t *>array.data + row * observer.nbytes)


cdef int checked_index(action, int last) except -1:
    cdef Py_ssize_t index
    try:
        index = PyNumber_AsSsize_t(action, NULL)  # NULL clips a huge one
    except TypeError:
        raise TypeError(f"the action must be an integer, not {action!r}") from None
    if not 0 <= index <= last:
        raise ValueError(f"the action must be from 0 to {last}, not {action}")
    return index


@cython.final
cdef class GuardedEpisode:
    """GuardedEpisode(episode)

    `with guarded:` keeps other threads out, which would otherwise meet inside the emulator.
    """

    cdef readonly Episode episode
    cdef Observer cell_on_request
    cdef Guard guard

    def __cinit__(self, Episode episode not None):
        self.episode, self.guard = episode, Guard("env")

    cpdef GuardedEpisode playing(self):
        """Gives this object, or raises ResetNeeded if no game is in progress."""
        if not self.episode.started:
            raise ResetNeeded("call reset() first")
        return self

    def __enter__(self):
        self.guard.enter()
        return self.episode

    def __exit__(self, *_exception):
        self.guard.leave()

    def save(self, kind, include_rng):
        """A checkpoint, of that subclass of CheckpointBase."""
        cdef bint with_rng = include_rng is True or flag("include_rng", include_rng)
        self.playing().guard.enter()
        try:
            state = blank_state(self.episode.rom, self.episode.config)
            self.episode.fill(state)
            return checkpoint_of(kind, self.episode, state, with_rng)
        finally:
            self.guard.leave()

    def restore(self, checkpoint, seed):
        """Gives the observation and the info."""
        seed = seed if seed is None else seed_or_none(seed)
        cdef EpisodeState state = state_for(self.episode, checkpoint)
        self.guard.enter()
        try:
            self.episode.go_to(state, (<CheckpointBase>checkpoint).has_randomness())
            (<CheckpointBase>checkpoint).give_generator(self.episode, seed)
            return self.observe()
        finally:
            self.guard.leave()

    cpdef tuple observe(self):
        """The current observation and info. Call it inside `with`."""
        return self.episode.observer.as_array(), self.episode.info()

    def reset(self, seed, noops):
        with self:
            self.episode.prepare_reset(seed, noops)
            with nogil:
                self.episode.reset()
            observation, info = self.observe()
        if seed is not None:
            info["seeds"] = self.episode.randomness.seeds
        return observation, info

    def step(self, action):
        cdef Episode episode = self.episode
        cdef int index
        cdef float strength = 1
        if episode.continuous_threshold is None:
            index = checked_index(action, episode.action_count - 1)
        else:
            index, strength = continuous.decoded(action, (), episode.continuous_threshold)
        cdef cnp.ndarray observation = episode.observer.empty()
        cdef uint8_t *pixels = <uint8_t *>observation.data
        cdef const Outcome *outcome
        self.playing().guard.enter()
        try:
            with nogil:
                episode.step(episode.move(index, strength))
                episode.observer.write(pixels)
            outcome = episode.outcome()
            return (
                observation, outcome.reward, <bint>outcome.terminated, <bint>outcome.truncated,
                episode.info(),
            )
        finally:
            self.guard.leave()

    def rollout(self, actions, bint observations, bint with_cells=False):
        """Gives the steps' observations, outcome records and cells. Those not wanted are None."""
        cdef Episode episode = self.episode
        cdef const float[::1] strengths = None
        if episode.continuous_threshold is not None:
            leading = np.shape(actions)[:1] or (1,)
            actions, strengths = continuous.decoded(actions, leading, episode.continuous_threshold)
        elif np.ndim(actions) != 1:
            raise ValueError(f"actions must have one axis, not shape {np.shape(actions)}")
        actions = indices("actions", actions, episode.action_count)
        cdef const int64_t[::1] plan = actions
        cdef Py_ssize_t done = 0, pause, steps = len(actions)
        cdef Py_ssize_t stretch = FRAMES_BETWEEN_SIGNALS // episode.config.frame_skip + 1
        with_cells &= episode.cell is not None
        cdef cnp.ndarray frames = room_for(episode.observer, steps) if observations else None
        cdef cnp.ndarray cells = room_for(episode.cell, steps) if with_cells else None
        cdef cnp.ndarray records = np.empty(steps, episode.spec.dtype)
        cdef size_t record_bytes = records.itemsize
        cdef float strength
        self.playing().guard.enter()
        try:
            while done < steps:
                pause = done + stretch
                with nogil:
                    while done < min(pause, steps):
                        strength = 1 if strengths is None else strengths[done]
                        episode.step(episode.move(plan[done], strength))
                        if observations:
                            write_row(episode.observer, frames, done)
                        if with_cells:
                            write_row(episode.cell, cells, done)
                        memcpy(records.data + done * record_bytes, episode.outcome(), record_bytes)
                        done += 1
                        if episode.ended():
                            steps = done
                PyErr_CheckSignals()
        finally:
            self.guard.leave()
        return tuple([each if each is None else each[:done] for each in (frames, records, cells)])

    def ram(self):
        with self.playing():
            return as_array(self.episode.ram(), (RAM_BYTES,))

    def render(self):
        """The screen in RGB."""
        rom = self.episode.rom
        with self.playing():
            screen = as_array(self.episode.screen(), (rom.height, FA_SCREEN_WIDTH))
        return rom.palette.in_colour(screen)

    def cell(self):
        rom, config = self.episode.rom, self.episode.config
        with self.playing():
            if self.cell_on_request is None:
                size = config.cell_size or CELL_SIZE
                self.cell_on_request = ScreenCell(rom, size, config.cell_depth)
            self.episode.show_to(self.cell_on_request)
            return self.cell_on_request.as_array()
